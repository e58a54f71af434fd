fn main() {
    // The migrations and the queries' data are read by macros, and the compiler would not notice a new file.
    println!("cargo:rerun-if-changed=migrations");
    println!("cargo:rerun-if-changed=.sqlx");
    // A DATABASE_URL that is set for running Errand, or for something else, must not be dialled by the build.
    println!("cargo:rerun-if-env-changed=SQLX_OFFLINE");
    if std::env::var_os("SQLX_OFFLINE").is_none() {
        println!("cargo:rustc-env=SQLX_OFFLINE=true");
    }
}
