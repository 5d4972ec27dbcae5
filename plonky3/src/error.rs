/// An error with the given code and formatted message.
macro_rules! error {
    ($code:ident, $($message:tt)+) => {
        primeshade::stark::prover::error(primeshade::ErrorCode::$code, format!($($message)+))
    };
}

/// Returns such an error, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($error:tt)+) => {
        if !$condition {
            return Err($crate::error::error!($($error)+));
        }
    };
}
pub(crate) use {ensure, error};
