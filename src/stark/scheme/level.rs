//! A commitment's matrices of one height, extended.
//!
//! A tree hashes such matrices' rows as one long row, in which each matrix is followed by its salt. So here they lie side
//! by side in one matrix, which is a *level*. Its rows are bit-reversed, so each aligned block of them is a coset.
//!
//! A *compact* level keeps only coefficients. Whoever needs its values asks for a [`Window`], which is extended anew.

use std::ops::Range;

use primeshade_host::Result;

use super::field::{ProofField, reversed};
use super::masks::{SaltPlaces, SaltStreams};
use super::matrix::{Destination, copy_rows};
use super::polynomials::{Columns, Polynomials};
use crate::gpu::Matrix;

/// A compact level is opened about an eighth of a group at a time, or so many columns if that is more.
const LEAST_SLAB_COLUMNS: u32 = 8;

pub(super) enum Salts {
    None,
    Streams(SaltStreams),
    /// For one matrix, with a row for each extended row.
    Given(Matrix),
}

/// Where a group of matrices lies in its level.
#[derive(Clone, Copy)]
pub(super) struct Placement {
    pub(super) first_column: u32,
    pub(super) count: u32,
    /// Of each matrix, without its salt.
    pub(super) columns: u32,
    pub(super) salt: u32,
}

impl Placement {
    /// The distance from each matrix to the next.
    pub(super) fn stride(self) -> u32 {
        self.columns + self.salt
    }

    /// All its columns and salts.
    pub(super) fn span(self) -> Range<u32> {
        self.first_column..self.first_column + self.count * self.stride()
    }
}

/// What a group's values are made from.
pub(super) struct Recipe {
    pub(super) placement: Placement,
    pub(super) polynomials: Polynomials,
    pub(super) salts: Salts,
}

pub(super) enum Level {
    Whole(Matrix),
    Compact { recipes: Vec<Recipe>, log_blowup: u32 },
}

/// Some rows and columns of a level.
#[derive(Clone)]
pub(super) struct Window {
    pub(super) matrix: Matrix,
    /// The level's row and column at which `matrix` starts.
    pub(super) first_row: u32,
    pub(super) first_column: u32,
}

impl Window {
    pub(super) fn rows(&self) -> Range<u32> {
        self.first_row..self.first_row + self.matrix.rows()
    }
}

impl Level {
    /// Takes groups of one height, in the order of their placements.
    pub(super) fn new(field: &ProofField, recipes: Vec<Recipe>, log_blowup: u32, is_compact: bool) -> Result<Self> {
        if is_compact {
            let compacted =
                |recipe: Recipe| Ok(Recipe { polynomials: recipe.polynomials.into_coefficients(field)?, ..recipe });
            return Ok(Self::Compact {
                recipes: recipes.into_iter().map(compacted).collect::<Result<_>>()?,
                log_blowup,
            });
        }
        let matrix = field.allocate(recipes[0].polynomials.matrix.rows() << log_blowup, columns_of(&recipes))?;
        let window = Window { matrix, first_row: 0, first_column: 0 };
        recipes.into_iter().try_for_each(|recipe| recipe.fill(field, field.generator, &window))?;
        Ok(Self::Whole(window.matrix))
    }

    pub(super) fn rows(&self) -> u32 {
        match self {
            Self::Whole(matrix) => matrix.rows(),
            Self::Compact { log_blowup, .. } => self.window_rows() << log_blowup,
        }
    }

    pub(super) fn columns(&self) -> u32 {
        match self {
            Self::Whole(matrix) => matrix.columns(),
            Self::Compact { recipes, .. } => columns_of(recipes),
        }
    }

    pub(super) fn window_rows(&self) -> u32 {
        match self {
            Self::Whole(matrix) => matrix.rows(),
            Self::Compact { recipes, .. } => recipes[0].polynomials.matrix.rows(),
        }
    }

    /// The first row of each window.
    pub(super) fn window_starts(&self) -> impl Iterator<Item = u32> + use<> {
        (0..self.rows()).step_by(self.window_rows() as usize)
    }

    /// A window with at least this row and these columns. They must not cut a salt.
    pub(super) fn window(&self, field: &ProofField, row: u32, columns: Range<u32>) -> Result<Window> {
        let (recipes, log_blowup) = match self {
            Self::Whole(matrix) => return Ok(Window { matrix: matrix.clone(), first_row: 0, first_column: 0 }),
            Self::Compact { recipes, log_blowup } => (recipes, *log_blowup),
        };
        let (rows, root) = (self.window_rows(), field.root(self.rows().ilog2()));
        let shift = field.mul(field.generator, field.pow(root, reversed(row / rows, log_blowup)));
        let matrix = field.allocate(rows, columns.len() as u32)?;
        let window = Window { matrix, first_row: row / rows * rows, first_column: columns.start };
        recipes.iter().try_for_each(|recipe| recipe.fill(field, shift, &window))?;
        Ok(window)
    }

    /// A group's columns, cut into *slabs* whose windows take little memory. This serves work that needs no whole rows.
    pub(super) fn slabs(&self, placement: Placement) -> Vec<Range<u32>> {
        if let Self::Whole(_) = self {
            return vec![placement.span()];
        }
        let Placement { columns, count, .. } = placement;
        let width = columns.div_ceil(columns.div_ceil(LEAST_SLAB_COLUMNS.max(count * columns / 8)));
        let of_matrix = |start: u32| {
            let end = move |first: u32| if first + width < columns { first + width } else { placement.stride() };
            (0..columns).step_by(width as usize).map(move |first| start + first..start + end(first))
        };
        placement.span().step_by(placement.stride() as usize).flat_map(of_matrix).collect()
    }
}

fn columns_of(recipes: &[Recipe]) -> u32 {
    recipes.last().map_or(0, |recipe| recipe.placement.span().end)
}

impl Recipe {
    /// Queues whatever a window has of this group. `shift` is the window's first point.
    fn fill(&self, field: &ProofField, shift: u64, window: &Window) -> Result<()> {
        let (Self { placement, polynomials, salts }, Window { matrix, first_row, first_column }) = (self, window);
        let wanted = *first_column..first_column + matrix.columns();
        let start_of = |index: u32| placement.first_column + index * placement.stride();
        let overlap = |index: u32| {
            let start = start_of(index);
            let columns = start.max(wanted.start)..(start + placement.columns).min(wanted.end);
            let from = index * placement.columns + columns.start - start;
            (!columns.is_empty()).then(|| Columns {
                from,
                to: columns.start - wanted.start,
                count: columns.len() as u32,
            })
        };
        polynomials.extend(field, shift, &Vec::from_iter((0..placement.count).filter_map(overlap)), matrix)?;

        let mut salted = (0..placement.count).filter(|&index| wanted.contains(&(start_of(index) + placement.columns)));
        let Some(first) = salted.next() else { return Ok(()) };
        let (first_row, first_column) = (*first_row, start_of(first) + placement.columns - wanted.start);
        match salts {
            Salts::None => {}
            Salts::Given(salts) => copy_rows(field, salts, window.rows(), Destination::at_column(matrix, first_column)),
            Salts::Streams(streams) => {
                let (stride, salt) = (placement.stride(), placement.salt);
                let places = SaltPlaces { matrix, first_row, first_column, stride, salt };
                streams.fill(field, first..salted.next_back().unwrap_or(first) + 1, places);
            }
        }
        Ok(())
    }
}
