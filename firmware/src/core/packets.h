// Generated from protocol/wire.toml by `python -m protocol.generate`. Do not edit.
#pragma once
#include <stdint.h>

namespace wire {

constexpr uint8_t VERSION = 1;
constexpr uint8_t MAX_LINES = 32;
constexpr uint8_t MAX_SELECT_PINS = 5;
constexpr uint8_t NO_PIN = 255;
constexpr uint16_t FULL_SCALE = 1023;
constexpr uint32_t OPENING_BAUD = 500000;
constexpr uint32_t FAST_BAUD = 1000000;
constexpr uint16_t FALLBACK_MS = 600;
constexpr uint8_t IDLE_HELLO_MS = 100;
constexpr uint8_t BUSY_HELLO_MS = 200;
constexpr uint8_t QUIET_FRAME_MS = 40;
constexpr uint8_t REFRESH_MS = 160;
constexpr uint8_t RETRY_MS = 250;
constexpr uint8_t LONG_CODE = 124;
constexpr uint8_t PATTERN_BYTES = 96;
constexpr uint8_t SLIP_END = 192;
constexpr uint8_t SLIP_ESCAPE = 219;
constexpr uint8_t SLIP_ESCAPED_END = 220;
constexpr uint8_t SLIP_ESCAPED_ESCAPE = 221;

enum Verdict : uint8_t { DONE = 0, BAD_VALUE = 1, BAD_PIN = 2 };

enum Wiring : uint8_t { PULL_UP = 1, CHAIN = 2, AMPLIFIED = 4 };

enum Coverage : uint8_t { NONE = 0, MASKED = 1, WHOLE = 2 };

struct __attribute__((packed)) Hello {
  static constexpr uint8_t ID = 1;
  uint8_t id;
  uint8_t version;
  uint32_t build;
  uint32_t time_us;
  uint8_t rows;
  uint8_t columns;
  uint8_t setup;
  uint8_t watchdog_reset;
};

struct __attribute__((packed)) Ack {
  static constexpr uint8_t ID = 2;
  uint8_t id;
  uint8_t tag;
  uint8_t verdict;
};

struct __attribute__((packed)) FrameHead {
  static constexpr uint8_t ID = 3;
  uint8_t id;
  uint16_t seq;
  uint32_t time_us;
  uint8_t rows;
  uint8_t columns;
  uint8_t zero;
};

struct __attribute__((packed)) Overload {
  static constexpr uint8_t ID = 4;
  uint8_t id;
  uint8_t row;
  uint16_t load;
};

struct __attribute__((packed)) Pattern {
  static constexpr uint8_t ID = 5;
  uint8_t id;
  uint8_t left;
  uint8_t filler[96];
};

struct __attribute__((packed)) Configure {
  static constexpr uint8_t ID = 16;
  uint8_t id;
  uint8_t tag;
  uint8_t setup;
  uint8_t rows;
  uint8_t columns;
  uint8_t wiring;
  uint8_t adc_shift;
  uint8_t settle_us;
  uint32_t period_us;
  uint16_t load_limit;
  uint8_t row_pins[32];
  uint8_t column_pins[32];
  uint8_t column_addresses[32];
  uint8_t select_pins[5];
  uint8_t enable_pin;
  uint8_t data_pin;
  uint8_t clock_pin;
};

struct __attribute__((packed)) Tune {
  static constexpr uint8_t ID = 17;
  uint8_t id;
  uint8_t tag;
  uint8_t full_scan;
  uint8_t margin;
  uint8_t gate;
};

struct __attribute__((packed)) Thresholds {
  static constexpr uint8_t ID = 18;
  uint8_t id;
  uint8_t tag;
  uint8_t column;
  uint8_t levels[32];
};

struct __attribute__((packed)) SetSpeed {
  static constexpr uint8_t ID = 19;
  uint8_t id;
  uint8_t tag;
  uint32_t baud;
};

struct __attribute__((packed)) TestLink {
  static constexpr uint8_t ID = 20;
  uint8_t id;
  uint8_t tag;
  uint8_t count;
};

struct __attribute__((packed)) Ping {
  static constexpr uint8_t ID = 21;
  uint8_t id;
  uint8_t tag;
};

struct __attribute__((packed)) Release {
  static constexpr uint8_t ID = 22;
  uint8_t id;
  uint8_t tag;
};

}  // namespace wire
