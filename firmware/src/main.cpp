#include <Arduino.h>

#include "board.h"
#include "core/controller.h"

void setup() {
  board::begin();
  controller::begin();
}

void loop() {
  board::feed_watchdog();
  controller::step();
}
