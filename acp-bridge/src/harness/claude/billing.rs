//! Reads the facts in a reply's `usage` that change its price: the cache's lifetime, the tier, the speed, the region
//! and the tools that ran on the server.

use std::borrow::Cow;
use std::collections::BTreeMap;

use offshoot_sdk::decode::Lazy;
use offshoot_sdk::event::Billing;

use super::records::Usage;

/// Most replies have these objects, and comparing them is much quicker than parsing them.
const NO_HOUR_CACHE: [&str; 2] = [r#"{"ephemeral_1h_input_tokens":0,"#, r#","ephemeral_1h_input_tokens":0}"#];
const NO_SERVER_TOOLS: &str = r#"{"web_search_requests":0,"web_fetch_requests":0}"#;

records! {
    "snake_case";
    /// How many tokens were written to the cache for each lifetime.
    CacheCreation { ephemeral_1h_input_tokens }
}

/// The name of a tier or a speed, unless it is the usual one.
fn special_name(name: Lazy<'_>) -> Option<Cow<'_, str>> {
    if name.is("standard") { None } else { name.filled() }
}

impl Usage<'_> {
    /// The facts of a whole reply, or of the sum in a headless `result`.
    pub fn billing(&self) -> Billing {
        let mut billing = self.service().cache_write_1h(self.cache_write_1h());
        if self.server_tool_use.is_some() && self.server_tool_use.json() != NO_SERVER_TOOLS {
            for (tool, count) in self.server_tool_use.object::<BTreeMap<String, Lazy<'_>>>() {
                let count = count.u64().unwrap_or(0);
                match &*tool {
                    "web_search_requests" => billing.web_searches = count,
                    // These cost only the tokens that they add.
                    "web_fetch_requests" | "tool_search_requests" => {}
                    _ => billing.other_charges |= count > 0,
                }
            }
        }
        billing
    }

    /// The facts of one of this reply's iterations that counts as a request of its own.
    ///
    /// The tier and the region are the reply's. The speed is chosen for the reply's own model, so an advisor does not
    /// have it.
    pub fn billing_of(&self, iteration: &Usage<'_>) -> Billing {
        let is_advisor = iteration.r#type.is("advisor_message");
        let speed = if iteration.speed.is_some() || is_advisor { iteration.speed } else { self.speed };
        let service =
            Usage { speed, service_tier: self.service_tier, inference_geo: self.inference_geo, ..Usage::default() };
        service.service().cache_write_1h(iteration.cache_write_1h())
    }

    pub fn cache_write_1h(&self) -> u64 {
        let json = self.cache_creation.json();
        if json.starts_with(NO_HOUR_CACHE[0]) || json.ends_with(NO_HOUR_CACHE[1]) {
            return 0;
        }
        self.cache_creation.object::<CacheCreation<'_>>().ephemeral_1h_input_tokens.u64().unwrap_or(0)
    }

    fn service(&self) -> Billing {
        let [service_tier, speed] = [special_name(self.service_tier), special_name(self.speed)];
        let tier = match (service_tier, speed) {
            (Some(service_tier), Some(speed)) => Some(format!("{service_tier}+{speed}").into()),
            (service_tier, speed) => service_tier.or(speed),
        };
        let is_regional = self.inference_geo.filled().is_some_and(|geo| !matches!(&*geo, "global" | "not_available"));
        Billing::new().tier(tier).regional(is_regional)
    }
}
