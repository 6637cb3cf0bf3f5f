#include "guard.h"

namespace guard {

uint8_t row;
bool watching;

namespace detail {
uint16_t reciprocals[256];
uint16_t sum;
}  // namespace detail

namespace {
// A load that moves during a scan can look like an overload once, so it takes two in a row.
bool suspect;
}  // namespace

void reset() {
  detail::reciprocals[0] = 0xFFFF;
  for (uint16_t headroom = 1; headroom < 256; ++headroom) detail::reciprocals[headroom] = 0xFFFFu / headroom;
  row = 0;
  suspect = watching = false;
}

uint16_t judge(uint16_t limit, uint8_t rows) {
  if (!watching) {
    watching = true;
    return 0;
  }
  const uint16_t load = detail::sum >> 2;
  detail::sum = 0;
  if (load <= limit) {
    suspect = watching = false;
    if (++row >= rows) row = 0;
  } else if (suspect) {
    return load;
  } else {
    suspect = true;
  }
  return 0;
}

}  // namespace guard
