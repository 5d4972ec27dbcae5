//! Proofs under a budget that has no room for their extended matrices.

use primeshade::{Context, ContextOptions};
use primeshade_plonky3::{goldilocks, koala_bear};

use crate::airs::Sample;
use crate::batch_oracle::check_batch;
use crate::oracle::check;
use crate::tables::{Kind, every_kind};
use crate::{context, quick};

/// Its budget is less than so many extended rows take, with so many bytes in each and two nodes of a tree.
fn too_small_for(rows: u64, row_bytes: u64, budget: u64) -> Context {
    assert!(budget < rows * (row_bytes + 64));
    context(ContextOptions::new().memory_budget(budget))
}

/// Each check compares the bytes with Plonky3's, which is also what a proof with no budget has.
#[test]
fn one_air_keeps_only_its_coefficients() {
    let wide = Sample::Wide { columns: 100 };
    check::<goldilocks::Blake3Config>(&too_small_for(1 << 12, 800, 3 << 20), &quick(3), wide, 1 << 9);
    check::<goldilocks::HidingBlake3Config>(&too_small_for(1 << 12, 856, 3 << 20), &quick(3), wide, 1 << 8);
}

#[test]
fn a_batch_does_too_and_so_do_its_preprocessed_columns() {
    let with_wide = |rows: usize| {
        let wide =
            [Kind::Reader { width: 100, tuples: 2, hint: None }.of(4 * rows), Kind::Powers { width: 100 }.of(2 * rows)];
        [every_kind(rows), wide.into()].concat()
    };
    check_batch::<koala_bear::Blake3Config>(&too_small_for(1 << 12, 804, 3 << 20), &quick(4), &with_wide(64), false);
    check_batch::<koala_bear::HidingBlake3Config>(
        &too_small_for(1 << 12, 804, 3 << 20),
        &quick(4),
        &with_wide(32),
        true,
    );
}
