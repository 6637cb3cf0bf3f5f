#include "scan.h"

#include <string.h>

#include "frame.h"
#include "guard.h"
#include "lines.h"
#include "sampler.h"
#include "sender.h"

namespace scan {
namespace {

using lines::setup;

// Why a column is read.
constexpr uint8_t IN_CONTACT = 1;
constexpr uint8_t SEND_WHOLE = 2;
// Every row was over its threshold, so the column is sent whole without comparing each, until its
// total falls by LIFTED_COUNTS or it is next refreshed.
constexpr uint8_t COVERED = 4;
constexpr uint8_t LIFTED_COUNTS = 16;

struct Column {
  uint8_t index;
  uint8_t reasons;
  uint16_t total;
  uint16_t total_when_read;
  // What the guard's row read in the last scan; zero if the column was skipped.
  uint16_t watched;
  uint8_t levels[wire::MAX_LINES];
};

wire::Tune tuning;
Column columns[wire::MAX_LINES];
// The columns to read, twice over: by number for the walk, and by address for speed.
uint8_t chosen_numbers[wire::MAX_LINES + 1];
Column* chosen[wire::MAX_LINES + 1];
uint8_t next_refresh;
uint8_t zero;
uint32_t started_us;
uint8_t contact;
uint16_t overload;
bool amplified;

// A press dims its whole column, so the thresholds dim with it.
HOT uint8_t dimming_of(const Column& column) {
  return amplified ? 255 : uint16_t(wire::FULL_SCALE - column.total) >> 2;
}

HOT bool is_over(uint16_t reading, uint8_t level, uint8_t dimming) {
  return reading > (board::multiply(level, dimming) >> 6) + tuning.margin;
}

HOT bool worth_reading(const Column& column) {
  if (column.reasons || amplified) return true;
  const int16_t change = column.total - column.total_when_read;
  return change > tuning.gate || -change > tuning.gate;
}

template <bool INVERTED>
COLD void measure_zero() {
  sampler::Clock<INVERTED> clock;
  lines::select_column(0);
  clock.lines_moved();
  clock.next();
  const uint16_t reading = clock.last();
  zero = reading > 255 ? 255 : reading;
}

template <bool INVERTED>
COLD void choose_by_totals() {
  const uint8_t last = setup.columns - 1;
  uint8_t* number = chosen_numbers;
  Column** choice = chosen;
  Column* column = columns;
  sampler::Clock<INVERTED> clock;
  lines::select_column(0);
  lines::toggle_all_rows();
  clock.lines_moved();
  sender::pump();
  clock.next();
  for (uint8_t index = 0; index <= last; ++index, ++column) {
    if (guard::watching) guard::add(column->watched, column->total, amplified);
    column->watched = 0;
    clock.wait_until_held();
    if (index < last) {
      lines::select_column(index + 1);
    } else {
      lines::toggle_all_rows();
    }
    clock.lines_moved();
    sender::pump();
    column->total = index < last ? clock.next() : clock.last();
    if (worth_reading(*column)) {
      *number++ = index;
      *choice++ = column;
    }
  }
  *number = lines::END_OF_COLUMNS;
  *choice = nullptr;
}

void choose_all() {
  for (uint8_t index = 0; index < setup.columns; ++index) {
    chosen_numbers[index] = index;
    chosen[index] = &columns[index];
  }
  chosen_numbers[setup.columns] = lines::END_OF_COLUMNS;
  chosen[setup.columns] = nullptr;
}

// The walk runs two samples ahead of the reading in hand: one is converting, the next is settling.
// A column's last conversion sends no byte, as it has the turn of the column to do.
template <bool CHAIN, bool INVERTED>
class Reader {
 public:
  HOT Reader() : walk_(chosen_numbers) {}

  HOT void read_chosen() {
    static Column** choice;
    walk_.step();
    clock_.lines_moved();
    sender::pump();
    clock_.next();
    move_on();
    // This conversion has no reading in hand, and so has time to spare.
    codes_.start_at(frame::begin(started_us, setup.rows, setup.columns, zero));
    overload = guard::judge(setup.load_limit, setup.rows);
    for (choice = chosen; (column_ = *choice); ++choice) {
      const wire::Coverage coverage = column_->reasons & COVERED ? read_covered() : read_compared();
      Column& column = *column_;
      if (CHAIN) column.total = sum_ > wire::FULL_SCALE ? wire::FULL_SCALE : sum_;
      if (column.total + LIFTED_COUNTS < column.total_when_read) column.reasons &= ~COVERED;
      column.total_when_read = column.total;
      contact |= column.reasons;
      if (coverage != wire::NONE) frame::add_column(column.index, column.total, coverage);
    }
    frame::end(codes_.finish());
  }

 private:
  HOT void move_on() {
    clock_.wait_until_held();
    walk_.step();
    clock_.lines_moved();
  }

  HOT wire::Coverage read_covered() {
    sum_ = 0;
    for (uint8_t row = 0;;) {
      const uint16_t reading = clock_.next();
      if (CHAIN) sum_ += reading;
      codes_.put(reading);
      // A covered pad makes a little more than a byte a sample.
      if ((row & 15) == 2) sender::pump();
      move_on();
      if (!CHAIN && row == guard::row) column_->watched = reading;
      if (++row == setup.rows) return wire::WHOLE;
      sender::pump();
    }
  }

  HOT wire::Coverage read_compared() {
    const uint8_t dimming = dimming_of(*column_);
    const uint8_t* level = column_->levels;
    uint8_t over_count = 0;
    frame::Mask mask;
    whole_ = column_->reasons & SEND_WHOLE;
    sum_ = 0;
    for (uint8_t row = 0;;) {
      const uint16_t reading = clock_.next();
      if (CHAIN) sum_ += reading;
      if (!CHAIN && row == guard::row) column_->watched = reading;
      const bool over = is_over(reading, *level++, dimming);
      if (over) ++over_count;
      if (over || whole_) {
        codes_.put(reading);
        mask.mark();
      }
      mask.next_row();
      move_on();
      if (++row == setup.rows) break;
      sender::pump();
    }
    mask.finish();
    const bool covered = over_count == setup.rows;
    column_->reasons = covered ? IN_CONTACT | COVERED : over_count ? IN_CONTACT : 0;
    return covered || whole_ ? wire::WHOLE : over_count ? wire::MASKED : wire::NONE;
  }

  frame::Codes codes_;
  lines::Walk<CHAIN> walk_;
  sampler::Clock<INVERTED> clock_;
  uint16_t sum_ = 0;
  // Static because the loops need the registers.
  static Column* column_;
  static uint8_t whole_;
};

template <bool CHAIN, bool INVERTED>
Column* Reader<CHAIN, INVERTED>::column_;
template <bool CHAIN, bool INVERTED>
uint8_t Reader<CHAIN, INVERTED>::whole_;

template <bool CHAIN, bool INVERTED>
COLD void read_chosen() {
  Reader<CHAIN, INVERTED>().read_chosen();
}

template <bool INVERTED>
void scan_into_frame() {
  if (tuning.full_scan) measure_zero<INVERTED>();
  if (setup.wiring & wire::CHAIN) {
    read_chosen<true, INVERTED>();
  } else {
    choose_by_totals<INVERTED>();
    read_chosen<false, INVERTED>();
  }
}

}  // namespace

void reset() {
  sampler::configure(setup.adc_shift, setup.settle_us);
  guard::reset();
  amplified = setup.wiring & wire::AMPLIFIED;
  memset(columns, 0, sizeof columns);
  for (uint8_t index = 0; index < wire::MAX_LINES; ++index) columns[index].index = index;
  choose_all();
  next_refresh = 0;
  tuning.full_scan = 1;
}

void tune(const wire::Tune& wanted) {
  tuning = wanted;
  for (Column& column : columns) column.reasons = IN_CONTACT;
}

bool is_full() { return tuning.full_scan; }

void set_levels(const wire::Thresholds& thresholds) {
  memcpy(columns[thresholds.column].levels, thresholds.levels, sizeof thresholds.levels);
}

Outcome run(uint32_t time_us, uint8_t refreshed) {
  for (uint8_t left = tuning.full_scan ? setup.columns : refreshed; left; --left) {
    columns[next_refresh].reasons = tuning.full_scan ? COVERED : SEND_WHOLE;
    if (++next_refresh >= setup.columns) next_refresh = 0;
  }
  contact = 0;
  started_us = time_us;
  if (setup.wiring & wire::PULL_UP) {
    scan_into_frame<true>();
  } else {
    scan_into_frame<false>();
  }
  return {contact != 0, overload};
}

}  // namespace scan
