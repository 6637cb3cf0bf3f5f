// Estimates the current of one row pin in every other scan, in turn.
//
// A selected row gives each column v(1 - v) / (1 - total) of the supply over the pull-down, with v
// its reading as a share of full scale.
#pragma once
#include "board.h"
#include "packets.h"

namespace guard {

extern uint8_t row;
// False in the scans between.
extern bool watching;

namespace detail {
extern uint16_t reciprocals[256];
// In 1/256 of the supply over the pull-down.
extern uint16_t sum;
}  // namespace detail

void reset();

// Counts what `row` read in one column of the last scan. The next scan does this in its spare cycles.
HOT void add(uint16_t reading, uint16_t total, bool amplified) {
  using namespace detail;
  if (!reading) return;
  uint16_t term = reading >> 2;
  if (!amplified) {
    const uint8_t quarter = term;
    const uint16_t exact = reading - (board::multiply(quarter, quarter) >> 6);
    const uint8_t share = exact > 255 ? 255 : exact;
    const uint16_t headroom = wire::FULL_SCALE - total;
    const uint16_t reciprocal = headroom < 256 ? reciprocals[headroom] : reciprocals[headroom >> 2] >> 2;
    term = board::multiply(share, reciprocal >> 8) + (board::multiply(share, reciprocal) >> 8);
  }
  const uint16_t grown = sum + term;
  sum = grown < term ? 0xFFFF : grown;
}

// The load of `row` if it is over the limit, or else 0. Moves on to the next row when it is safe.
uint16_t judge(uint16_t limit, uint8_t rows);

}  // namespace guard
