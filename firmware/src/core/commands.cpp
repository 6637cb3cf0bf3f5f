#include "commands.h"

#include "lines.h"
#include "receiver.h"
#include "scan.h"
#include "sender.h"

namespace commands {
namespace {

constexpr uint8_t MOST_PATTERNS = 100;
static_assert(sizeof(wire::Pattern::filler) == wire::PATTERN_BYTES, "wire.toml disagrees with itself");

Receiver receiver;
uint32_t baud = wire::OPENING_BAUD;
uint32_t heard_us;

// The command just received, if it is of this kind and exactly its length.
template <class Command>
const Command* as(uint8_t length) {
  const bool matches = receiver.content()[0] == Command::ID && length == sizeof(Command);
  return matches ? reinterpret_cast<const Command*>(receiver.content()) : nullptr;
}

void acknowledge(bool acceptable, wire::Verdict refusal = wire::BAD_VALUE) {
  sender::send(wire::Ack{0, receiver.content()[1], acceptable ? wire::DONE : refusal});
}

void set_speed(uint32_t wanted) {
  sender::flush();
  board::set_baud(baud = wanted);
}

void send_patterns(uint8_t count) {
  wire::Pattern pattern;
  for (uint8_t index = 0; index < wire::PATTERN_BYTES; ++index) pattern.filler[index] = 37 * index;
  while (count--) {
    pattern.left = count;
    sender::send(pattern);
  }
}

bool obey(uint8_t length) {
  if (const auto* configure = as<wire::Configure>(length)) {
    const wire::Verdict verdict = lines::check(*configure);
    if (verdict == wire::DONE) {
      lines::claim(*configure);
      scan::reset();
    }
    acknowledge(verdict == wire::DONE, verdict);
    return verdict == wire::DONE;
  }
  if (const auto* tune = as<wire::Tune>(length)) {
    scan::tune(*tune);
    acknowledge(true);
  } else if (const auto* thresholds = as<wire::Thresholds>(length)) {
    const bool exists = thresholds->column < lines::setup.columns;
    if (exists) scan::set_levels(*thresholds);
    acknowledge(exists);
  } else if (const auto* speed = as<wire::SetSpeed>(length)) {
    const bool offered = speed->baud == wire::OPENING_BAUD || speed->baud == wire::FAST_BAUD;
    acknowledge(offered);
    if (offered) set_speed(speed->baud);
  } else if (const auto* test = as<wire::TestLink>(length)) {
    if (test->count <= MOST_PATTERNS) send_patterns(test->count);
    acknowledge(test->count <= MOST_PATTERNS);
  } else if (as<wire::Release>(length)) {
    lines::release();
    acknowledge(true);
  } else if (length >= sizeof(wire::Ping)) {
    acknowledge(as<wire::Ping>(length));
  }
  return false;
}

}  // namespace

bool serve(uint32_t now_us) {
  uint8_t byte;
  // Bounded, so that a flood of noise cannot starve the watchdog.
  for (uint8_t budget = 255; budget && board::receive(byte); --budget) {
    if (const uint8_t length = receiver.feed(byte)) {
      heard_us = now_us;
      return obey(length);
    }
    sender::pump();
  }
  if (baud != wire::OPENING_BAUD && now_us - heard_us > wire::FALLBACK_MS * 1000UL) {
    set_speed(wire::OPENING_BAUD);
  }
  return false;
}

}  // namespace commands
