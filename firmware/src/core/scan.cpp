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

wire::Tune tuning;
uint8_t levels[wire::MAX_LINES][wire::MAX_LINES];
uint8_t reasons[wire::MAX_LINES];
uint16_t totals[wire::MAX_LINES];
uint16_t totals_when_read[wire::MAX_LINES];
uint8_t chosen[wire::MAX_LINES + 1];
uint8_t next_refresh;
uint8_t zero;
bool amplified;

void measure_zero() {
  sampler::Clock clock;
  lines::select_column(0);
  clock.lines_moved();
  clock.next();
  const uint16_t reading = clock.last();
  zero = reading > 255 ? 255 : reading;
}

HOT bool worth_reading(uint8_t column, uint16_t total) {
  if (reasons[column] || amplified) return true;
  const int16_t change = total - totals_when_read[column];
  return change > tuning.gate || -change > tuning.gate;
}

COLD void choose_by_totals() {
  const uint8_t last = setup.columns - 1;
  uint8_t* choice = chosen;
  sampler::Clock clock;
  lines::select_column(0);
  lines::toggle_all_rows();
  clock.lines_moved();
  clock.next();
  for (uint8_t column = 0; column <= last; ++column) {
    clock.wait_until_held();
    if (column < last) {
      lines::select_column(column + 1);
    } else {
      lines::toggle_all_rows();
    }
    clock.lines_moved();
    guard::add(column, totals[column], amplified);
    sender::pump();
    const uint16_t total = column < last ? clock.next() : clock.last();
    totals[column] = total;
    if (worth_reading(column, total)) *choice++ = column;
  }
  *choice = lines::END_OF_COLUMNS;
}

void choose_all() {
  for (uint8_t column = 0; column < setup.columns; ++column) chosen[column] = column;
  chosen[setup.columns] = lines::END_OF_COLUMNS;
}

// The walk runs two samples ahead of the reading in hand: one is converting, the next is settling.
template <bool CHAIN>
COLD bool read_chosen(uint8_t* code_buffer) {
  static const uint8_t* choice;
  static uint8_t* record_start;
  static bool contact;
  frame::Codes codes(code_buffer);
  lines::Walk<CHAIN> walk(chosen);
  sampler::Clock clock;
  walk.step();
  clock.lines_moved();
  clock.next();
  contact = false;
  clock.wait_until_held();
  walk.step();
  clock.lines_moved();
  for (choice = chosen; *choice != lines::END_OF_COLUMNS; ++choice) {
    // A press dims its whole column, so the thresholds dim with it.
    const uint8_t dimming = amplified ? 255 : (wire::FULL_SCALE - totals[*choice]) >> 2;
    const uint8_t* level = levels[*choice];
    uint8_t reason = reasons[*choice] & SEND_WHOLE;
    uint8_t sent = 0;
    uint16_t sum = 0;
    record_start = frame::detail::record;
    frame::Column record;
    for (uint8_t row = 0; row != setup.rows; ++row) {
      const uint16_t reading = clock.next();
      if (CHAIN) sum += reading;
      if (!CHAIN && row == guard::row) guard::readings[*choice] = reading;
      const bool over = reading > (uint16_t(*level++ * dimming) >> 6) + tuning.margin;
      if (over) reason |= IN_CONTACT;
      if (over || (reason & SEND_WHOLE)) {
        codes.put(reading);
        record.mark_sent();
        ++sent;
      }
      record.next_row();
      clock.wait_until_held();
      walk.step();
      clock.lines_moved();
      // The turn of the column has its own work to do in this conversion.
      if (uint8_t(row + 1) != setup.rows) sender::pump();
    }
    const uint8_t column = *choice;
    if (CHAIN) totals[column] = sum > wire::FULL_SCALE ? wire::FULL_SCALE : sum;
    const uint16_t total = totals_when_read[column] = totals[column];
    record.finish(record_start, column, total, sent, setup.rows);
    reasons[column] = reason & IN_CONTACT;
    if (reason & IN_CONTACT) contact = true;
  }
  frame::end(codes.finish());
  return contact;
}

}  // namespace

void reset() {
  sampler::configure(setup.adc_shift, setup.settle_us, setup.wiring & wire::PULL_UP);
  guard::reset();
  amplified = setup.wiring & wire::AMPLIFIED;
  memset(levels, 0, sizeof levels);
  next_refresh = 0;
  tuning.full_scan = 1;
}

void tune(const wire::Tune& wanted) { tuning = wanted; }
bool is_full() { return tuning.full_scan; }

void set_levels(const wire::Thresholds& thresholds) {
  memcpy(levels[thresholds.column], thresholds.levels, sizeof thresholds.levels);
}

Outcome run(uint32_t time_us, uint8_t refreshed) {
  if (tuning.full_scan) {
    refreshed = setup.columns;
    measure_zero();
  }
  for (; refreshed; --refreshed) {
    reasons[next_refresh] |= SEND_WHOLE;
    if (++next_refresh >= setup.columns) next_refresh = 0;
  }
  uint8_t* codes = frame::begin(time_us, setup.rows, setup.columns, zero);
  if (setup.wiring & wire::CHAIN) {
    choose_all();
    return {read_chosen<true>(codes), 0};
  }
  choose_by_totals();
  if (const uint16_t overload = guard::judge(setup.load_limit, setup.rows)) return {false, overload};
  return {read_chosen<false>(codes), 0};
}

}  // namespace scan
