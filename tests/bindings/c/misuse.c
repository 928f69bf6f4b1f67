/* Each misuse of the C interface gives an error: misuse ADDRESS. Buffers are on the heap, and no longer than
 * they are said to be, so that AddressSanitizer sees any byte past them. */

#include <arbiter_client.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int failures;

#define REQUIRE(condition) require(condition, #condition, __LINE__)
#define GIVES(error, call) REQUIRE((call) == ARBITER_ERROR_##error && *arbiter_last_error())
#define WORKS(call) REQUIRE((call) == ARBITER_OK)

static void require(int holds, const char* text, int line) {
  if (holds) return;
  printf("line %d: %s; the last error is \"%s\"\n", line, text, arbiter_last_error());
  ++failures;
}

static const char* address;

static arbiter_client join(uint32_t role) {
  const arbiter_options options = {.role = role};
  arbiter_client client = 0;
  uint32_t id;
  WORKS(arbiter_connect(address, &options, sizeof options, &client));
  while (arbiter_find_body(client, "kart", &id) != ARBITER_OK && arbiter_poll(client, 1) == ARBITER_OK)
    continue;
  return client;
}

static void every_call_refuses(arbiter_client client) {
  void* const out = calloc(1, 1024);
  size_t count;
  GIVES(HANDLE, arbiter_close(client));
  GIVES(HANDLE, arbiter_poll(client, 0));
  GIVES(HANDLE, arbiter_poll_in_turn(client, 0));
  GIVES(HANDLE, arbiter_draw(client));
  GIVES(HANDLE, arbiter_get_status(client, out, 1024));
  GIVES(HANDLE, arbiter_get_prediction(client, out, 1024));
  GIVES(HANDLE, arbiter_set_input(client, out, 1024));
  GIVES(HANDLE, arbiter_set_view(client, out, 1));
  GIVES(HANDLE, arbiter_tell(client, "1", NULL));
  GIVES(HANDLE, arbiter_request(client, "[]", NULL));
  GIVES(HANDLE, arbiter_report_fault(client, ""));
  GIVES(HANDLE, arbiter_next_message(client, out, 1024));
  GIVES(HANDLE, arbiter_get_poses(client, out, 1024, 1, &count));
  GIVES(HANDLE, arbiter_get_body(client, 1, out, 1024));
  GIVES(HANDLE, arbiter_find_body(client, "kart", out));
  GIVES(HANDLE, arbiter_get_wheels(client, 1, out, 1024, 1, &count));
  GIVES(HANDLE, arbiter_get_values(client, 0, out, 1024, 1, &count));
  GIVES(HANDLE, arbiter_get_value(client, 0, "score", out));
  GIVES(HANDLE, arbiter_get_mesh(client, 1, out, 1024));
  GIVES(HANDLE, arbiter_get_children(client, 1, out, 1024, 1, &count));
  free(out);
}

static void bad_handles(void) {
  const arbiter_client closed = join(ARBITER_PLAYER);
  WORKS(arbiter_close(closed));
  const arbiter_client later = join(ARBITER_PLAYER);
  every_call_refuses(0);
  every_call_refuses(closed);
  every_call_refuses(UINT64_MAX);
  WORKS(arbiter_close(later));
}

static void bad_connections(void) {
  arbiter_options options = {.role = 3};
  arbiter_client client = 1;
  char long_address[4096] = {0};
  GIVES(ARGUMENT, arbiter_connect(address, &options, sizeof options, &client));
  REQUIRE(client == 0);
  options.role = ARBITER_CONTROLLER;
  GIVES(REFUSED, arbiter_connect(address, &options, sizeof options, &client));
  REQUIRE(strcmp(arbiter_last_reason(), "unauthorized") == 0);
  GIVES(ARGUMENT, arbiter_connect(NULL, &options, sizeof options, &client));
  REQUIRE(strcmp(arbiter_last_reason(), "") == 0);
  GIVES(ARGUMENT, arbiter_connect(address, NULL, sizeof options, &client));
  GIVES(ARGUMENT, arbiter_connect(address, &options, sizeof options, NULL));
  GIVES(BUFFER, arbiter_connect(address, &options, sizeof(void*), &client));
  memset(long_address, 'x', sizeof long_address - 1);
  GIVES(ARGUMENT, arbiter_connect(long_address, &options, sizeof options, &client));
  options.predict = 1;
  GIVES(ARGUMENT, arbiter_connect(address, &options, sizeof options, &client));
  options = (arbiter_options){.added_latency = NAN};
  GIVES(ARGUMENT, arbiter_connect(address, &options, sizeof options, &client));
  options.added_latency = 0;
  options.ca_file = "no such file";
  GIVES(ARGUMENT, arbiter_connect("tls://127.0.0.1:1", &options, sizeof options, &client));
}

static void bad_event_filters(void) {
  const arbiter_event_filter filters[] = {{.types = ARBITER_EVENT_BIT(ARBITER_REST), .min_speed = -1},
                                          {.types = ARBITER_EVENT_BIT(ARBITER_REST + 1)}};
  arbiter_options options = {.event_filter_count = 1};
  arbiter_client client;
  GIVES(ARGUMENT, arbiter_connect(address, &options, sizeof options, &client));
  options.event_filters = filters;
  GIVES(BUFFER, arbiter_connect(address, &options, sizeof options, &client));
  options.event_filter_size = sizeof *filters;
  GIVES(REFUSED, arbiter_connect(address, &options, sizeof options, &client));
  REQUIRE(strstr(arbiter_last_error(), "min_speed") != NULL);
  options.event_filter_count = 2;
  GIVES(ARGUMENT, arbiter_connect(address, &options, sizeof options, &client));
}

static void bad_arguments(arbiter_client player, arbiter_client spectator) {
  const arbiter_input still = {.jump = 0}, wild = {.steer = NAN};
  arbiter_body body;
  arbiter_mesh mesh;
  arbiter_text text;
  uint32_t id;
  size_t count;
  GIVES(ARGUMENT, arbiter_poll(player, -1));
  GIVES(ARGUMENT, arbiter_poll(player, NAN));
  WORKS(arbiter_poll(player, INFINITY));
  GIVES(ARGUMENT, arbiter_get_status(player, NULL, sizeof(arbiter_status)));
  GIVES(ARGUMENT, arbiter_set_input(player, NULL, sizeof still));
  GIVES(ARGUMENT, arbiter_set_input(player, &wild, sizeof wild));
  GIVES(ARGUMENT, arbiter_set_view(spectator, NULL, -1));
  GIVES(ARGUMENT, arbiter_tell(player, NULL, NULL));
  GIVES(ARGUMENT, arbiter_request(player, NULL, NULL));
  GIVES(ARGUMENT, arbiter_next_message(player, NULL, sizeof(arbiter_message)));
  GIVES(ARGUMENT, arbiter_get_poses(player, NULL, sizeof(arbiter_pose), 100, &count));
  GIVES(ARGUMENT, arbiter_get_poses(player, NULL, sizeof(arbiter_pose), 0, NULL));
  GIVES(ARGUMENT, arbiter_find_body(player, NULL, &id));
  GIVES(ARGUMENT, arbiter_find_body(player, "kart", NULL));
  GIVES(ARGUMENT, arbiter_get_value(player, 0, NULL, &text));
  GIVES(ARGUMENT, arbiter_get_value(player, 0, "score", NULL));
  GIVES(NOT_FOUND, arbiter_find_body(player, "ghost", &id));
  GIVES(NOT_FOUND, arbiter_get_body(player, 0, &body, sizeof body));
  GIVES(NOT_FOUND, arbiter_get_mesh(player, 9999, &mesh, sizeof mesh));
  GIVES(STATE, arbiter_draw(player));
  GIVES(STATE, arbiter_set_view(player, NULL, 0));
  GIVES(STATE, arbiter_report_fault(player, "oops"));
  GIVES(STATE, arbiter_set_input(spectator, &still, sizeof still));
}

static void short_buffers(arbiter_client client) {
  void* const tiny = calloc(1, 8);
  arbiter_pose* const pose = calloc(1, sizeof *pose);
  arbiter_wheel* const wheels = calloc(3, sizeof *wheels);
  uint32_t kart;
  size_t count;
  WORKS(arbiter_find_body(client, "kart", &kart));
  GIVES(BUFFER, arbiter_get_status(client, tiny, 8));
  GIVES(BUFFER, arbiter_get_prediction(client, tiny, 8));
  GIVES(BUFFER, arbiter_set_input(client, tiny, 8));
  GIVES(BUFFER, arbiter_next_message(client, tiny, 8));
  GIVES(BUFFER, arbiter_get_body(client, kart, tiny, 8));
  GIVES(BUFFER, arbiter_get_mesh(client, 1, tiny, 8));
  GIVES(BUFFER, arbiter_get_poses(client, tiny, 0, 100, &count));
  GIVES(BUFFER, arbiter_get_poses(client, pose, sizeof *pose, 1, &count));
  REQUIRE(count >= 7 && pose->id == 0);
  GIVES(BUFFER, arbiter_get_wheels(client, kart, wheels, sizeof *wheels, 3, &count));
  REQUIRE(count == 4);
  free(tiny);
  free(pose);
  free(wheels);
}

/* As a program that was built with a later header passes them. */
static void grown_structs(arbiter_client client) {
  struct {
    arbiter_input input;
    uint32_t later;
  } input = {.later = 0};
  struct {
    arbiter_wheel wheel;
    uint32_t later;
  } wheels[4];
  uint32_t kart;
  size_t count;
  WORKS(arbiter_set_input(client, &input.input, sizeof input));
  input.later = 1;
  GIVES(ARGUMENT, arbiter_set_input(client, &input.input, sizeof input));
  memset(wheels, 0xFF, sizeof wheels);
  WORKS(arbiter_find_body(client, "kart", &kart));
  WORKS(arbiter_get_wheels(client, kart, &wheels->wheel, sizeof *wheels, 4, &count));
  REQUIRE(wheels[3].wheel.radius == 0.25F && wheels[3].later == 0);
}

static void* poll_until_closed(void* client) {
  arbiter_result result;
  while ((result = arbiter_poll(*(arbiter_client*)client, 0.05)) == ARBITER_OK) continue;
  return result == ARBITER_ERROR_HANDLE ? client : NULL;
}

static void closing_under_another_thread(arbiter_client client, arbiter_client other) {
  pthread_t thread;
  void* outcome;
  pthread_create(&thread, NULL, poll_until_closed, &client);
  for (int i = 0; i < 3; ++i) WORKS(arbiter_poll(other, 0.05));
  WORKS(arbiter_close(client));
  pthread_join(thread, &outcome);
  REQUIRE(outcome != NULL);
}

int main(int count, char** arguments) {
  if (count != 2) return 2;
  address = arguments[1];
  bad_handles();
  bad_connections();
  bad_event_filters();
  const arbiter_client player = join(ARBITER_PLAYER), spectator = join(ARBITER_SPECTATOR);
  bad_arguments(player, spectator);
  short_buffers(player);
  grown_structs(player);
  closing_under_another_thread(player, spectator);
  WORKS(arbiter_close(spectator));
  return failures != 0;
}
