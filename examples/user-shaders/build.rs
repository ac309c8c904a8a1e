fn main() {
    shaderpact_build::shaders("shaders");
}
