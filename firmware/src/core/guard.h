// Estimates the current of one row pin a scan, in turn.
//
// A selected row gives each column v(1 - v) / (1 - total) of the supply over the pull-down, with v
// its reading as a share of full scale.
#pragma once
#include "board.h"
#include "packets.h"

namespace guard {

extern uint8_t row;
// What `row` read in each column in the last scan; zero where the column was skipped.
extern uint16_t readings[wire::MAX_LINES];

namespace detail {
extern uint16_t reciprocals[256];
extern uint32_t sum;
}  // namespace detail

void reset();

// Counts a column of the last scan. The next scan does this in its spare cycles.
HOT void add(uint8_t column, uint16_t total, bool amplified) {
  using namespace detail;
  const uint16_t reading = readings[column];
  if (!reading) return;
  readings[column] = 0;
  if (amplified) {
    sum += uint32_t(reading) << 6;
    return;
  }
  const uint8_t quarter = reading >> 2;
  const uint16_t share = reading - (uint16_t(quarter * quarter) >> 6);
  const uint16_t headroom = wire::FULL_SCALE - total;
  const uint16_t reciprocal = headroom < 256 ? reciprocals[headroom] : reciprocals[headroom >> 2] >> 2;
  sum += uint32_t(share) * reciprocal;
}

// The load of `row` if it is over the limit, or else 0. Moves on to the next row when it is safe.
uint16_t judge(uint16_t limit, uint8_t rows);

}  // namespace guard
