#include "guard.h"

#include <string.h>

namespace guard {

uint8_t row;
uint16_t readings[wire::MAX_LINES];

namespace detail {
uint16_t reciprocals[256];
uint32_t sum;
}  // namespace detail

namespace {
// A load that moves during a scan can look like an overload once, so it takes two in a row.
bool suspect;
// After a trip, the first scan has no readings yet to judge.
bool blind;
}  // namespace

void reset() {
  detail::reciprocals[0] = 0xFFFF;
  for (uint16_t headroom = 1; headroom < 256; ++headroom) detail::reciprocals[headroom] = 0xFFFFu / headroom;
  memset(readings, 0, sizeof readings);
  row = 0;
  suspect = blind = false;
}

uint16_t judge(uint16_t limit, uint8_t rows) {
  const uint32_t load = (detail::sum >> 8) >> 2;
  detail::sum = 0;
  if (blind) {
    blind = false;
  } else if (load <= limit) {
    suspect = false;
    if (++row >= rows) row = 0;
  } else if (suspect) {
    blind = true;
    return load > 0xFFFF ? 0xFFFF : load;
  } else {
    suspect = true;
  }
  return 0;
}

}  // namespace guard
