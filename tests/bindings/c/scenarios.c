/* The scenarios of scenarios_test.py, in C: scenarios SCENARIO ADDRESS NAME [CA_FILE] */

#include <arbiter_client.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static arbiter_client client;

static void check(arbiter_result result) {
  if (result == ARBITER_OK) return;
  printf("failed, %s: %s\n", *arbiter_last_reason() ? arbiter_last_reason() : "disconnected",
         arbiter_last_error());
  arbiter_close(client);
  exit(1);
}

static arbiter_status status(void) {
  arbiter_status now;
  check(arbiter_get_status(client, &now, sizeof now));
  return now;
}

static arbiter_body body_named(const char* name) {
  uint32_t id;
  arbiter_body body;
  check(arbiter_find_body(client, name, &id));
  check(arbiter_get_body(client, id, &body, sizeof body));
  return body;
}

static arbiter_message wait_for(uint32_t kind, int draws) {
  for (;;) {
    arbiter_message message;
    check(arbiter_next_message(client, &message, sizeof message));
    if (message.kind == kind) return message;
    if (message.kind != ARBITER_NO_MESSAGE) continue;
    check(arbiter_poll(client, 0.01));
    if (draws) check(arbiter_draw(client));
  }
}

static void walk_into(const char* trigger, float x) {
  const arbiter_input walk = {.move = {x, 0, 0}}, stand = {.jump = 0};
  arbiter_message event;
  check(arbiter_set_input(client, &walk, sizeof walk));
  do {
    event = wait_for(ARBITER_TRIGGER_ENTER, 1);
  } while (event.b.id != status().body || strcmp(event.a.name.data, trigger) != 0);
  check(arbiter_set_input(client, &stand, sizeof stand));
  printf("%s entered %s, at %s x\n", event.b.name.data, event.a.name.data,
         body_named(event.b.name.data).position.x > 0 ? "positive" : "negative");
}

static void describe_world(void) {
  const arbiter_body rock = body_named("rock");
  arbiter_mesh mesh;
  arbiter_child children[2];
  arbiter_wheel wheels[4];
  size_t count;
  check(arbiter_get_mesh(client, rock.shape.geometry, &mesh, sizeof mesh));
  printf("%s rock at %g %g %g, %d triangles\n", rock.tag.data, rock.position.x, rock.position.y,
         rock.position.z, (int)mesh.index_count / 3);
  check(arbiter_get_mesh(client, body_named("hill").shape.geometry, &mesh, sizeof mesh));
  printf("hill, %d vertices\n", (int)mesh.vertex_count);
  check(arbiter_get_children(client, body_named("table").shape.geometry, children, sizeof *children, 2,
                             &count));
  printf("table, %d children, radius %g\n", (int)count, children[0].shape.radius + children[1].shape.radius);
  check(arbiter_get_wheels(client, body_named("kart").id, wheels, sizeof *wheels, 4, &count));
  printf("kart, %d wheels, radius %g\n", (int)count, wheels[3].radius);
}

static void play(int through_restart) {
  arbiter_message message;
  arbiter_text greeting;
  printf("joined as %s\n", status().name.data);
  check(arbiter_tell(client, "{\"say\": \"¡hola\"}", NULL));
  do {
    message = wait_for(ARBITER_VALUE, 1);
  } while (message.a.id != status().body);
  printf("%s is %s\n", message.name.data, message.text.data);
  check(arbiter_tell(client, "\"ready\"", NULL));
  printf("note %s\n", wait_for(ARBITER_NOTE, 1).text.data);
  walk_into("gate", 1);
  describe_world();
  if (!through_restart) return;

  const uint32_t body = status().body;
  puts("waiting");
  const int resumed = wait_for(ARBITER_WELCOME, 1).flag != 0;
  puts(resumed && status().body == body ? "resumed" : "started again");
  walk_into("goal", -1);
  check(arbiter_get_value(client, body, "greeting", &greeting));
  printf("greeting is %s\n", greeting.data);
}

static arbiter_prediction prediction(void) {
  arbiter_prediction now;
  check(arbiter_get_prediction(client, &now, sizeof now));
  return now;
}

static void predict(void) {
  const arbiter_input walk = {.move = {1, 0, 0}}, jump = {.jump = 1};
  while (prediction().ticks < 90) wait_for(ARBITER_TICK, 1);
  check(arbiter_set_input(client, &walk, sizeof walk));
  const uint32_t tick = wait_for(ARBITER_PREDICTED_TRIGGER_ENTER, 1).tick;
  printf("ahead of the server: %d, drawn so: %d\n", tick > status().server_tick,
         body_named(status().name.data).predicted);
  const arbiter_message event = wait_for(ARBITER_TRIGGER_ENTER, 1);
  printf("%s confirmed: %d\n", event.a.name.data, (int)event.predicted);
  check(arbiter_set_input(client, &jump, sizeof jump));
  wait_for(ARBITER_PREDICTED_JUMP, 1);
  puts("jumped");
}

static void control(void) {
  const char* const requests[] = {
      "{\"overlap\": {\"shape\": {\"type\": \"sphere\", \"radius\": 0.5}, \"position\": [1, 2, -20]}}",
      "{\"remove\": {\"body\": \"ghost\"}}"};
  printf("%s is here\n", wait_for(ARBITER_PLAYER_JOINED, 0).name.data);
  puts("waiting");
  const arbiter_input held = *wait_for(ARBITER_PLAYER_INPUT, 0).input;
  printf("buttons %u, steer %g, crouch %d, sprint %d\n", held.buttons, held.steer, held.crouch, held.sprint);
  for (int i = 0; i < 2; ++i) {
    uint32_t request;
    check(arbiter_request(client, requests[i], &request));
    const arbiter_message reply = wait_for(ARBITER_REPLY, 0);
    if (reply.request == request) printf("%s %s\n", reply.flag ? "refused" : "answered", reply.text.data);
  }
  wait_for(ARBITER_REST, 0); /* Until the room closes. */
}

int main(int count, char** arguments) {
  if (count < 4) return 2;
  setvbuf(stdout, NULL, _IONBF, 0);
  const char* const scenario = arguments[1];
  const int controls = strcmp(scenario, "control") == 0;
  arbiter_options options = {
      .role = ARBITER_PLAYER, .name = arguments[3], .ca_file = arguments[4], .draw = 1};
  if (controls) options = (arbiter_options){.role = ARBITER_CONTROLLER, .controller_secret = arguments[3]};
  options.predict = strcmp(scenario, "predict") == 0;
  options.compact = options.predict;
  options.added_latency = options.predict ? 0.4F : 0;
  check(arbiter_connect(arguments[2], &options, sizeof options, &client));
  check(arbiter_poll(client, 0));
  wait_for(ARBITER_WELCOME, 0);
  if (controls) {
    control();
  } else if (options.predict) {
    predict();
  } else {
    play(strcmp(scenario, "resume") == 0);
  }
  check(arbiter_close(client));
  return 0;
}
