// Combines one value from each member of a team, in local memory and always in the same order.
// It needs tiles.cl, and:
//
//   Total     The values' type.
//   COMBINE   One of the three macros below.
//   IDENTITY  What COMBINE ignores.

#define SUM(a, b) ((a) + (b))
#define MIN(a, b) ((a) < (b) || (a) != (a) ? (a) : (b))
#define MAX(a, b) ((a) > (b) || (a) != (a) ? (a) : (b))

#define TEAM_SCRATCH (2 * GROUP)

static Total combine(Total a, Total b) { return COMBINE(a, b); }

// Gives the team's total to its member 0.
static Total reduce_team(local Total* scratch, Total value) {
  local Total* mine = scratch + get_local_id(0);
#pragma unroll
  for (int active = TEAM / 4; active >= 1; active /= 4) {
    // A member's own slot is the only one of its four that it does not read.
    if (my_member() >= active && my_member() < 4 * active) *mine = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int gap = active * LANES;
    if (my_member() < active) {
      value = combine(combine(value, mine[gap]), combine(mine[2 * gap], mine[3 * gap]));
    }
  }
  return value;
}

typedef struct {
  Total before;  // Of the members that precede this one.
  Total total;
} Prefix;

// Each round joins four neighbouring blocks of members. It leaves `scratch` free.
static Prefix scan_team(local Total* scratch, Total value) {
  Prefix prefix = {IDENTITY, value};
  local Total* mine = scratch + get_local_id(0);
#pragma unroll
  for (int block = 1, side = 0; block < TEAM; block *= 4, side ^= GROUP) {
    mine[side] = prefix.total;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int gap = block * LANES;
    const int rank = (uint)my_member() / block % 4;
    const local Total* blocks = mine + side - rank * gap;
    const Total one = blocks[0];
    const Total two = combine(one, blocks[gap]);
    const Total three = combine(two, blocks[2 * gap]);
    prefix.total = combine(three, blocks[3 * gap]);
    if (rank != 0)
      prefix.before = combine(rank == 1 ? one : rank == 2 ? two : three, prefix.before);
  }
  if (TEAM > 1) barrier(CLK_LOCAL_MEM_FENCE);
  return prefix;
}
