fn main() {
    // The migrations are embedded in the binary, and the compiler would not notice a new one.
    println!("cargo:rerun-if-changed=migrations");
}
