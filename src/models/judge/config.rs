//! Where Jev is, and what that provider accepts.

use crate::models::provider::given;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Jev")]
pub struct JudgeConfig {
    /// Key for Jev. With neither this nor a base URL, the local judge decides
    #[arg(long, env = "TYPESAFE_API_KEY", hide_env_values = true, value_name = "KEY")]
    pub typesafe_api_key: Option<String>,
    /// A service that speaks Jev's wire [default: https://api.typesafe.ai]
    #[arg(long, env = "TYPESAFE_BASE_URL", hide_env_values = true, value_name = "URL")]
    pub typesafe_base_url: Option<String>,
    /// The model, or a pinned version of it
    #[arg(long, env = "TYPESAFE_DEFAULT_MODEL", default_value = "jev-latest", value_name = "MODEL")]
    pub typesafe_default_model: String,
    /// The largest request that the provider takes, images apart
    #[arg(long, env = "ERRAND_JEV_MAX_REQUEST_BYTES", default_value_t = 48_000, value_name = "BYTES")]
    #[arg(value_parser = clap::value_parser!(u32).range(4000..))]
    pub jev_max_request_bytes: u32,
    /// The most options that the provider takes in one choice
    #[arg(long, env = "ERRAND_JEV_MAX_OPTIONS", default_value_t = 255, value_name = "COUNT")]
    #[arg(value_parser = clap::value_parser!(u8).range(4..))]
    pub jev_max_options: u8,
    /// Retries after a transient failure, 1, 2, 4 and then 8 seconds apart
    #[arg(long, env = "ERRAND_JEV_MAX_RETRIES", default_value_t = 4, value_name = "COUNT")]
    pub jev_max_retries: u8,
    /// Seconds that one attempt may take
    #[arg(long, env = "ERRAND_JEV_TIMEOUT_SECONDS", default_value_t = 10, value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub jev_timeout_seconds: u16,
    /// The most requests that this process starts in a second
    #[arg(long, env = "ERRAND_JEV_REQUESTS_PER_SECOND", default_value_t = 20, value_name = "COUNT")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub jev_requests_per_second: u16,
    /// US dollars for a million input tokens, counted against `limits.usd`
    #[arg(long, env = "ERRAND_JEV_INPUT_PRICE", default_value_t = 0.042, value_name = "USD")]
    pub jev_input_price: f64,
}

impl JudgeConfig {
    /// Whether Jev is set.
    pub fn is_set(&self) -> bool {
        given(&self.typesafe_api_key).or(given(&self.typesafe_base_url)).is_some()
    }
}
