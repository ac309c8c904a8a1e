fn main() {
    shaderpact_guard::build("guard.toml");
}
