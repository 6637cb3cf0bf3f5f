#include "lines.h"

namespace lines {

wire::Configure setup;

namespace {

constexpr uint8_t FIRST_FREE_PIN = 2;  // D0 and D1 are the UART.
constexpr uint8_t FIRST_ANALOG_PIN = 54;
constexpr uint8_t PIN_COUNT = 70;
constexpr uint8_t LONGEST_CHAIN = 64;

board::Pin selects[wire::MAX_SELECT_PINS];
uint8_t address;
uint8_t unconnected;
// The rows gathered by port, so that all can be flipped in a few writes.
board::Pin row_ports[wire::MAX_LINES];
uint8_t row_port_count;

bool chained(const wire::Configure& wiring) { return wiring.wiring & wire::CHAIN; }
uint8_t row_pin_count(const wire::Configure& wiring) { return chained(wiring) ? 0 : wiring.rows; }

void add_to_row_ports(const board::Pin& pin) {
  uint8_t port = 0;
  while (port < row_port_count && row_ports[port].input_register != pin.input_register) ++port;
  if (port == row_port_count) row_ports[row_port_count++] = {pin.input_register, 0};
  row_ports[port].mask |= pin.mask;
}

template <class Visit>
void for_each_control_pin(const wire::Configure& wiring, Visit visit) {
  for (uint8_t bit = 0; bit < wire::MAX_SELECT_PINS; ++bit) {
    if (wiring.select_pins[bit] != wire::NO_PIN) visit(wiring.select_pins[bit]);
  }
  if (wiring.enable_pin != wire::NO_PIN) visit(wiring.enable_pin);
  if (chained(wiring)) {
    visit(wiring.data_pin);
    visit(wiring.clock_pin);
  }
}

}  // namespace

namespace detail {

board::Pin rows[wire::MAX_LINES];
board::Pin nowhere[4] = {{&unconnected, 0}, {&unconnected, 0}, {&unconnected, 0}, {&unconnected, 0}};
board::Pin chain_data;
board::Pin chain_clock;
uint8_t channels[wire::MAX_LINES];
bool multiplexed;

COLD void set_address(uint8_t column) {
  uint8_t changed = address ^ setup.column_addresses[column];
  address ^= changed;
  for (const board::Pin* pin = selects; changed; ++pin, changed >>= 1) {
    if (changed & 1) board::toggle(*pin);
  }
}

}  // namespace detail

wire::Verdict check(const wire::Configure& wanted) {
  if (wanted.rows < 1 || wanted.rows > wire::MAX_LINES || wanted.columns < 1 ||
      wanted.columns > wire::MAX_LINES || wanted.adc_shift < 4 || wanted.adc_shift > 7 ||
      wanted.settle_us < 5 || wanted.settle_us > 120 || wanted.period_us > 200000) {
    return wire::BAD_VALUE;
  }
  bool taken[PIN_COUNT] = {};
  for (uint8_t column = 0; column < wanted.columns; ++column) {
    const uint8_t pin = wanted.column_pins[column];
    if (wanted.column_addresses[column] >> wire::MAX_SELECT_PINS) return wire::BAD_VALUE;
    if (pin < FIRST_ANALOG_PIN || pin >= PIN_COUNT) return wire::BAD_PIN;
    taken[pin] = true;
  }
  bool sound = true;
  const auto take = [&](uint8_t pin) {
    sound = sound && pin >= FIRST_FREE_PIN && pin < PIN_COUNT && !taken[pin];
    if (sound) taken[pin] = true;
  };
  for (uint8_t row = 0; row < row_pin_count(wanted); ++row) take(wanted.row_pins[row]);
  for_each_control_pin(wanted, take);
  return sound ? wire::DONE : wire::BAD_PIN;
}

void claim(const wire::Configure& checked) {
  using namespace detail;
  release();
  setup = checked;
  for_each_control_pin(setup, [](uint8_t pin) { board::drive(pin, false); });
  address = 0;
  multiplexed = false;
  for (uint8_t bit = 0; bit < wire::MAX_SELECT_PINS; ++bit) {
    const bool wired = setup.select_pins[bit] != wire::NO_PIN;
    selects[bit] = wired ? board::resolve(setup.select_pins[bit]) : nowhere[0];
    multiplexed |= wired;
  }
  for (uint8_t column = 0; column < setup.columns; ++column) {
    channels[column] = setup.column_pins[column] - FIRST_ANALOG_PIN;
    if (setup.wiring & wire::PULL_UP) board::pull_up(setup.column_pins[column]);
  }
  row_port_count = 0;
  for (uint8_t row = 0; row < row_pin_count(setup); ++row) {
    rows[row] = board::resolve(setup.row_pins[row]);
    add_to_row_ports(rows[row]);
  }
  drive_rows();
  if (chained(setup)) {
    chain_data = board::resolve(setup.data_pin);
    chain_clock = board::resolve(setup.clock_pin);
    if (setup.wiring & wire::PULL_UP) board::toggle(chain_data);
    for (uint8_t pulse = 0; pulse <= LONGEST_CHAIN; ++pulse) pulse_chain();
  }
}

void release() {
  if (!setup.rows) return;
  release_rows();
  for_each_control_pin(setup, board::release);
  for (uint8_t column = 0; column < setup.columns; ++column) board::release(setup.column_pins[column]);
  setup = wire::Configure();
}

void drive_rows() {
  for (uint8_t row = 0; row < row_pin_count(setup); ++row) {
    board::drive(setup.row_pins[row], setup.wiring & wire::PULL_UP);
  }
}

void release_rows() {
  for (uint8_t row = 0; row < row_pin_count(setup); ++row) board::release(setup.row_pins[row]);
}

void toggle_all_rows() {
  const board::Pin* port = row_ports;
  for (uint8_t left = row_port_count; left; --left) board::toggle(*port++);
}

}  // namespace lines
