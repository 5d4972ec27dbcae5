//! The memory budget of a context whose caller sets none.

/// iOS ends a page at about 1.5 GB with no error, and Android when the system is short. The page's own arrays count too, so
/// the GPU gets half.
const MOBILE_BYTES: u64 = 768 << 20;

/// The makers whose GPUs, under Linux, are nearly all in Android's phones and tablets.
const MOBILE_VENDORS: [&str; 4] = ["qualcomm", "arm", "img-tec", "samsung"];

/// What a browser says about its machine.
#[derive(Default)]
pub(super) struct Machine {
    pub(super) user_agent: String,
    /// Unknown in a worker, whose `navigator` has no `maxTouchPoints`.
    pub(super) has_touch_screen: Option<bool>,
    /// `navigator.deviceMemory`, which only Chromium has.
    pub(super) gibibytes: Option<f64>,
}

impl Machine {
    /// A desktop has none. It refuses an allocation that does not fit, and a call can report that.
    pub(super) fn default_budget(&self, vendor: &str, max_buffer_size: u64) -> Option<u64> {
        let says = |word| self.user_agent.contains(word);
        // Safari allows a buffer of at most 1 GiB on an iPad, and of at least that on a Mac. Recent iPads have exactly 1 GiB.
        // So do Macs with a small GPU, for which a needless budget is the lesser harm.
        let is_like_ipad = self.has_touch_screen.unwrap_or(vendor == "apple" && max_buffer_size <= 1 << 30);
        // Tablets ask for desktop sites, and then claim to be a Mac or to run Linux.
        let is_mobile = ["iPhone", "iPad", "Android"].into_iter().any(says)
            || says("Macintosh") && is_like_ipad
            || says("Linux") && MOBILE_VENDORS.contains(&vendor);
        let eighth_of_memory = self.gibibytes.map_or(u64::MAX, |size| (size * f64::from(1 << 27)) as u64);
        is_mobile.then(|| MOBILE_BYTES.min(eighth_of_memory))
    }
}

#[test]
fn phones_and_tablets_have_a_budget_and_desktops_none() {
    let budget = |system: &str, touch, gibibytes, vendor| {
        let machine =
            Machine { user_agent: format!("Mozilla/5.0 ({system})"), has_touch_screen: Some(touch), gibibytes };
        machine.default_budget(vendor, 1 << 30).map(|bytes| bytes >> 20)
    };
    let [mac, linux] = ["Macintosh; Intel Mac OS X 10_15_7", "X11; Linux x86_64"];
    assert_eq!(budget("iPhone; CPU iPhone OS 18_6 like Mac OS X", true, None, "apple"), Some(768));
    assert_eq!(budget(mac, true, None, "apple"), Some(768));
    assert_eq!(budget("Linux; Android 10; K", true, Some(8.0), "qualcomm"), Some(768));
    assert_eq!(budget("Linux; Android 10; K", false, Some(2.0), ""), Some(256));
    assert_eq!(budget(linux, true, Some(4.0), "arm"), Some(512));
    assert_eq!(budget(mac, false, Some(8.0), "apple"), None);
    assert_eq!(budget(linux, true, Some(4.0), "intel"), None);
    assert_eq!(budget("Windows NT 10.0; Win64; x64", true, Some(8.0), "qualcomm"), None);
    let worker = Machine { user_agent: mac.into(), ..Machine::default() };
    assert_eq!(worker.default_budget("apple", 993 << 20), Some(MOBILE_BYTES));
    assert_eq!(worker.default_budget("apple", 1 << 30), Some(MOBILE_BYTES));
    assert_eq!(worker.default_budget("apple", (1 << 30) + 4), None);
    assert_eq!(worker.default_budget("", 1 << 30), None);
}
