// Prints each recognised object.  Build: cc subscribe.c -lzmq -lcjson  Usage: ./a.out [ENDPOINT]
#include <cjson/cJSON.h>
#include <stdio.h>
#include <string.h>
#include <zmq.h>

int main(int argc, char **argv) {
  const char topic[] = "result ";
  const size_t skip = strlen(topic);
  void *socket = zmq_socket(zmq_ctx_new(), ZMQ_SUB);
  zmq_setsockopt(socket, ZMQ_SUBSCRIBE, topic, skip);
  if (zmq_connect(socket, argc > 1 ? argv[1] : "tcp://127.0.0.1:5556") != 0) {
    perror("zmq_connect");
    return 1;
  }
  zmq_msg_t message;
  zmq_msg_init(&message);
  while (zmq_msg_recv(&message, socket, 0) >= 0) {
    cJSON *result =
        cJSON_ParseWithLength((char *)zmq_msg_data(&message) + skip, zmq_msg_size(&message) - skip);
    if (cJSON_IsTrue(cJSON_GetObjectItem(result, "final"))) {
      const char *label = cJSON_GetStringValue(cJSON_GetObjectItem(result, "label"));
      puts(cJSON_IsTrue(cJSON_GetObjectItem(result, "known")) ? label : "unknown");
      fflush(stdout);
    }
    cJSON_Delete(result);
  }
  return 0;
}
