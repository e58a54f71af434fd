//! Where the LLM is, and which model does which job.

use crate::models::provider::given;

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "LLM")]
pub struct PlannerConfig {
    /// An OpenAI-compatible API, up to and without `/chat/completions`. Unset, nothing is planned or rescued
    #[arg(long, env = "ERRAND_LLM_BASE_URL", hide_env_values = true, value_name = "URL")]
    pub llm_base_url: Option<String>,
    /// Its key, if it needs one
    #[arg(long, env = "ERRAND_LLM_API_KEY", hide_env_values = true, value_name = "KEY")]
    pub llm_api_key: Option<String>,
    /// The model for planning, rescue and output shaping
    #[arg(long, env = "ERRAND_LLM_MODEL", value_name = "MODEL")]
    pub llm_model: Option<String>,
    /// Another model for planning
    #[arg(long, env = "ERRAND_LLM_PLAN_MODEL", value_name = "MODEL")]
    pub llm_plan_model: Option<String>,
    /// Another model for rescue
    #[arg(long, env = "ERRAND_LLM_RESCUE_MODEL", value_name = "MODEL")]
    pub llm_rescue_model: Option<String>,
    /// Another model for output shaping
    #[arg(long, env = "ERRAND_LLM_SHAPE_MODEL", value_name = "MODEL")]
    pub llm_shape_model: Option<String>,
    /// A model that reads screenshots for `options.vision`. Unset, Jev is asked instead
    #[arg(long, env = "ERRAND_LLM_VISION_MODEL", value_name = "MODEL")]
    pub llm_vision_model: Option<String>,
    /// The longest reply. One that is cut off is rejected
    #[arg(long, env = "ERRAND_LLM_MAX_OUTPUT_TOKENS", default_value_t = 8000, value_name = "TOKENS")]
    pub llm_max_output_tokens: u32,
    /// Retries after a transient failure, 1, 2, 4 and then 8 seconds apart
    #[arg(long, env = "ERRAND_LLM_MAX_RETRIES", default_value_t = 4, value_name = "COUNT")]
    pub llm_max_retries: u8,
    /// Seconds that one attempt may take
    #[arg(long, env = "ERRAND_LLM_TIMEOUT_SECONDS", default_value_t = 90, value_name = "SECONDS")]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    pub llm_timeout_seconds: u16,
    /// US dollars for a million input tokens, where replies do not state their cost
    #[arg(long, env = "ERRAND_LLM_INPUT_PRICE", default_value_t = 3.0, value_name = "USD")]
    pub llm_input_price: f64,
    /// US dollars for a million output tokens, likewise
    #[arg(long, env = "ERRAND_LLM_OUTPUT_PRICE", default_value_t = 15.0, value_name = "USD")]
    pub llm_output_price: f64,
}

impl PlannerConfig {
    /// Whether an LLM is set.
    pub fn is_set(&self) -> bool {
        given(&self.llm_base_url).is_some()
    }
}
