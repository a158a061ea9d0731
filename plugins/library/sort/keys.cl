// What every kernel of a sort shares. Keys and values are only ever bits, so no device needs to
// have their types.
//
//   Key, Value     Unsigned types of their sizes.
//   Order          uint, or ulong if a key needs it.
//   INFINITY_BITS  Those of the keys' infinity, or 0 if they are integers.
//   KEEPS_KEYS     Whether there is an output for the keys.
//   VALUES         One of the three below.

#define NO_VALUES 0
#define GIVEN_VALUES 1
#define POSITIONS 2  // A key's value is where it stood in its row.

#define KEY_BITS (8 * (int)sizeof(Key))
#define DIGITS 256

// Unsigned numbers that are in the order wanted, and equal for equal keys, such as 0 and -0.
// `flip` has the bits to invert: the sign of a signed integer, and all of them to descend.
static Order order_of(Key key, ulong flip) {
#if INFINITY_BITS
  const Order sign = (Order)1 << (KEY_BITS - 1);
  const Order magnitude = key & (sign - 1);
  const Order order = (key & sign) != 0 ? sign - magnitude : sign + magnitude;
  return magnitude > INFINITY_BITS ? (Key)-1 : order ^ (Order)flip;
#else
  return key ^ (Order)flip;
#endif
}

static uint digit_of(Key key, ulong flip, int shift) {
  return (uint)(order_of(key, flip) >> shift) % DIGITS;
}

// The buffers of a kernel that moves keys, and the statements that move one key and its value.
#if KEEPS_KEYS
#define KEYS_OUT global Key *keys_out,
#define MOVE_KEY(to, from) keys_out[to] = keys[from]
#else
#define KEYS_OUT
#define MOVE_KEY(to, from)
#endif

#if VALUES == NO_VALUES
#define BUFFERS KEYS_OUT const global Key* keys
#define MOVE_VALUE(to, from, position)
#elif VALUES == POSITIONS
#define BUFFERS KEYS_OUT global Value *values_out, const global Key *keys
#define MOVE_VALUE(to, from, position) values_out[to] = (position)
#else
#define BUFFERS \
  KEYS_OUT global Value *values_out, const global Key *keys, const global Value *values
#define MOVE_VALUE(to, from, position) values_out[to] = values[from]
#endif
