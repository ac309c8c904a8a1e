pub fn has_room(lights: i32) -> bool {
    lights < MAX_LIGHTS
}
