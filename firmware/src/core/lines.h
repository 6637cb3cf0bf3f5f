// The pins of the matrix. No other file changes a pin, and none is driven before claim().
#pragma once
#include "board.h"
#include "packets.h"

namespace lines {

// Zero rows until claim() has succeeded.
extern wire::Configure setup;

wire::Verdict check(const wire::Configure& wanted);
void claim(const wire::Configure& checked);
void release();
void drive_rows();
void release_rows();
// From none selected to all, or back. Not for a shift register.
void toggle_all_rows();

namespace detail {
extern board::Pin rows[wire::MAX_LINES];
// Flipping these does nothing; the walk rests on them before its first row and after its last.
extern board::Pin nowhere[4];
extern board::Pin chain_data;
extern board::Pin chain_clock;
extern uint8_t channels[wire::MAX_LINES];
extern bool multiplexed;
void set_address(uint8_t column);

HOT void pulse_chain() {
  board::toggle(chain_clock);
  board::toggle(chain_clock);
}
}  // namespace detail

HOT void select_column(uint8_t column) {
  board::adc_select(detail::channels[column]);
  if (detail::multiplexed) detail::set_address(column);
}

constexpr uint8_t END_OF_COLUMNS = 255;

// Selects every row of each listed column in turn, and then nothing. It may overrun by two steps.
template <bool CHAIN>
class Walk {
 public:
  explicit Walk(const uint8_t* columns) { next_column_ = columns; }

  HOT void step() {
    using namespace detail;
    if (!CHAIN) board::toggle(selected_);
    if (--rows_left_ == 0) turn();
    if (CHAIN) {
      pulse_chain();
    } else {
      selected_ = *row_++;
      board::toggle(selected_);
    }
  }

 private:
  HOT void turn() {
    using namespace detail;
    const uint8_t column = *next_column_++;
    if (column == END_OF_COLUMNS) {
      row_ = nowhere;
      return;
    }
    row_ = rows;
    rows_left_ = setup.rows;
    select_column(column);
    if (CHAIN) {
      // The outputs lag a clock, so the one goes in a pulse early.
      board::toggle(chain_data);
      pulse_chain();
      board::toggle(chain_data);
    }
  }

  board::Pin selected_ = detail::nowhere[0];
  const board::Pin* row_ = detail::nowhere;
  uint8_t rows_left_ = 1;
  // Static because it is seldom used, and the scan needs the registers.
  static const uint8_t* next_column_;
};

template <bool CHAIN>
const uint8_t* Walk<CHAIN>::next_column_;

}  // namespace lines
