// libFuzzer's target for the firmware's core. It aborts if a pin is touched that no sound Configure named.
//
// The input is a series of [kind][length][bytes]. An odd kind is sent as it is. An even one is sent
// as a command with a true CRC, which no fuzzer would guess.
#include <algorithm>
#include <bitset>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <vector>

#include "../src/core/controller.h"
#include "../src/core/crc32.h"
#include "../src/core/lines.h"
#include "board.h"

namespace {

constexpr uint8_t PIN_COUNT = 70;
constexpr uint8_t FIRST_ANALOG = 54;
std::deque<uint8_t> incoming;
std::bitset<256> named_outputs, named_inputs, driven;
volatile uint8_t registers[PIN_COUNT];
uint32_t clock_us, noise;

void require(bool condition) {
  if (!condition) abort();
}

void note_pins(const wire::Configure& setup) {
  for (int row = 0; row < std::min<int>(setup.rows, wire::MAX_LINES); ++row)
    named_outputs[setup.row_pins[row]] = true;
  for (int column = 0; column < std::min<int>(setup.columns, wire::MAX_LINES); ++column)
    named_inputs[setup.column_pins[column]] = true;
  for (const uint8_t pin : setup.select_pins) named_outputs[pin] = true;
  for (const uint8_t pin : {setup.enable_pin, setup.data_pin, setup.clock_pin}) named_outputs[pin] = true;
}

void send_command(std::vector<uint8_t> bytes) {
  if (bytes.size() == sizeof(wire::Configure) && bytes[0] == wire::Configure::ID) {
    wire::Configure setup;
    memcpy(&setup, bytes.data(), sizeof setup);
    note_pins(setup);
  }
  crc32::Checksum checksum = {};
  for (const uint8_t byte : bytes) checksum.add(byte);
  bytes.insert(bytes.end(), checksum.bytes, checksum.bytes + 4);
  incoming.push_back(wire::SLIP_END);
  for (const uint8_t byte : bytes) {
    if (byte == wire::SLIP_END || byte == wire::SLIP_ESCAPE) incoming.push_back(wire::SLIP_ESCAPE);
    incoming.push_back(byte == wire::SLIP_END      ? wire::SLIP_ESCAPED_END
                       : byte == wire::SLIP_ESCAPE ? wire::SLIP_ESCAPED_ESCAPE
                                                   : byte);
  }
  incoming.push_back(wire::SLIP_END);
}

}  // namespace

namespace board {

uint32_t now_us() { return clock_us += 20011; }

uint8_t ticks() {
  static uint8_t count;
  return count += 61;
}

Pin resolve(uint8_t number) {
  require(number < PIN_COUNT);
  return {&registers[number], 1};
}

void toggle(const Pin& pin) {
  // Flipping a released row only switches its pull-up, but no pin may be flipped that was never named.
  if (pin.mask) require(named_outputs[pin.input_register - registers]);
}

void drive(uint8_t number, bool) {
  require(number >= 2 && number < PIN_COUNT && named_outputs[number]);
  driven[number] = true;
}

void release(uint8_t number) { driven[number] = false; }
void pull_up(uint8_t number) { require(named_inputs[number] && !driven[number]); }
void adc_select(uint8_t channel) { require(channel < 16 && !driven[FIRST_ANALOG + channel]); }

uint16_t adc_result() {
  noise = noise * 1664525 + 1013904223;
  return (noise >> 22) >> (noise >> 8 & 7);
}

bool receive(uint8_t& byte) {
  if (incoming.empty()) return false;
  byte = incoming.front();
  incoming.pop_front();
  return true;
}

}  // namespace board

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  for (size_t at = 0; at + 2 <= size;) {
    const bool raw = data[at] & 1;
    const uint8_t* begin = data + at + 2;
    at = std::min(size, at + 2 + data[at + 1]);
    if (raw) {
      incoming.insert(incoming.end(), begin, data + at);
    } else {
      send_command({begin, data + at});
    }
    while (!incoming.empty()) controller::step();
    for (int scan = 0; scan < 3; ++scan) controller::step();
  }
  send_command({wire::Release::ID, 0});
  while (!incoming.empty()) controller::step();
  require(driven.none() && lines::setup.rows == 0);
  named_outputs.reset();
  named_inputs.reset();
  return 0;
}
