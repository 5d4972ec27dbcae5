// One thread's running sum of points on y² = x³ + b, in XYZZ coordinates: the point is (x/zz, y/zzz).
//
// The formulas are those of the Explicit-Formulas Database: madd-2008-s for an affine addend (10
// products), add-2008-s for any other (14), and dbl-2008-s-1 (9). They share their last eight steps.
// Steps run in a loop around one copy of the multiplier, as compile time grows faster than the count
// of copies. No curve here has a point of order 2, so a double is never infinity.
//
// A kernel declares `points`, an array of StoredCoordinate in which a sum takes four, and infinity has
// zz = 0. It also defines `addend(source, coordinate)`, and ADDENDS_ARE_AFFINE.

const X = 0u;
const Y = 1u;
const ZZ = 2u;
const ZZZ = 3u;

// Where each formula starts, and where they meet.
const ADD = 0u;
const ADD_AFFINE = 2u;
const DOUBLE = 6u;
const SHARED_STEPS = 7u;

var<private> x: Coordinate = Coordinate();
var<private> y: Coordinate = Coordinate();
var<private> zz: Coordinate = Coordinate();
var<private> zzz: Coordinate = Coordinate();
var<private> is_infinite: bool = true;

// Takes a sum and an addend that are not infinity.
fn run_formula(first_step: u32, source: u32) {
    var p = Coordinate();
    var r = Coordinate();
    var pp = Coordinate();
    var is_doubling = false;
    for (var step = first_step; step < 15u; step++) {
        var left = Coordinate();
        var right = Coordinate();
        if step < DOUBLE {
            right = addend(source, (step + ZZ) % 4u);
        }
        switch step {
            case 0u: { left = x; }
            case 1u: { left = y; }
            case 2u, 4u: { left = zz; }
            case 3u, 5u: { left = zzz; }
            case 6u: { left = x; right = x; }
            case 7u: { left = p; right = p; }
            case 8u: { left = p; right = pp; }
            case 9u: { left = x; right = pp; }
            case 10u: { left = zz; right = pp; }
            case 11u: { left = zzz; right = p; }
            case 12u: { left = y; right = p; }
            case 13u: { left = r; right = r; }
            default: { left = r; right = p; }
        }
        let product = times(left, right);
        switch step {
            case 0u, 9u: { x = product; }
            case 1u, 12u: { y = product; }
            // The slope is r/p.
            case 2u: { p = settle(minus(product, x)); }
            case 3u: { r = settle(minus(product, y)); }
            case 4u, 10u: { zz = product; }
            case 5u, 11u: { zzz = product; }
            case 6u: {
                p = settle(plus(y, 1, y));
                r = settle(plus(product, 2, product));
                is_doubling = true;
            }
            case 7u: { pp = product; }
            // From here on, p holds p³.
            case 8u: { p = product; }
            case 13u: {
                let new_x = settle(plus(plus(product, -2, x), select(-1, 0, is_doubling), p));
                p = settle(minus(x, new_x));
                x = new_x;
            }
            default: { y = settle(minus(product, y)); }
        }

        // With the slope known: different x, the same point, or opposite points.
        if step == select(5u, 3u, ADDENDS_ARE_AFFINE) {
            step = SHARED_STEPS - 1u;
            if is_zero(p) {
                step = DOUBLE - 1u;
                if !is_zero(r) {
                    is_infinite = true;
                    break;
                }
            }
        }
    }
}

fn store_sum(slot: u32) {
    points[4u * slot + X] = pack_coordinate(x);
    points[4u * slot + Y] = pack_coordinate(y);
    points[4u * slot + ZZ] = pack_coordinate(zz);
    points[4u * slot + ZZZ] = pack_coordinate(zzz);
    if is_infinite {
        points[4u * slot + ZZ] = StoredCoordinate();
    }
}
