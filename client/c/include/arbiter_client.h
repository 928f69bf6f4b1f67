/* Arbiter's client, for C99 and for any language that can call C. docs/guides/c-client.md is the guide.
 *
 * Units are metres, seconds and radians. Space is right-handed, with y up. Text is UTF-8.
 *
 * Errors    Each function returns ARBITER_OK or an error, which arbiter_last_error() puts in words.
 * Threads   The library does all its work within its calls, and never calls back. Any thread may call it;
 *           calls on one client run one at a time.
 * Structs   Each is passed with its size, so later releases can add members at the end. A member that is
 *           zero has its default.
 * Lists     A function that fills an array sets *count to the length of the whole list. If that is more
 *           than `capacity`, it writes no item and returns ARBITER_ERROR_BUFFER.
 * Pointers  Those that the library gives last until the client's next poll, draw or close.
 */
#ifndef ARBITER_CLIENT_H
#define ARBITER_CLIENT_H

#include <stddef.h>
#include <stdint.h>

#if defined(ARBITER_BUILDING_CLIENT) && defined(_WIN32)
#define ARBITER_API __declspec(dllexport)
#elif defined(ARBITER_BUILDING_CLIENT)
#define ARBITER_API __attribute__((visibility("default")))
#else
#define ARBITER_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this is C. */

/* Never 0, and never given twice, so the use of a closed one is an error. */
typedef uint64_t arbiter_client;

typedef int32_t arbiter_result;
enum {
  ARBITER_OK,
  ARBITER_ERROR_HANDLE,      /* The client is 0, or has been closed. */
  ARBITER_ERROR_ARGUMENT,    /* A null pointer, a bad address, a number that is not finite... */
  ARBITER_ERROR_BUFFER,      /* An array or a struct is too short. */
  ARBITER_ERROR_NOT_FOUND,   /* No such body is in view, or that geometry has not come yet. */
  ARBITER_ERROR_STATE,       /* The client's role or options do not allow the call. */
  ARBITER_ERROR_UNREACHABLE, /* No connection could be made, or the server's certificate is not trusted. */
  ARBITER_ERROR_REFUSED,     /* The server did not let the client in. */
  ARBITER_ERROR_ENDED,       /* The session is over. The world and the last messages can still be read. */
  ARBITER_ERROR_INTERNAL     /* Memory ran out, or the library has a bug. */
};

typedef struct arbiter_vec3 {
  float x, y, z;
} arbiter_vec3;

typedef struct arbiter_quat {
  float x, y, z, w;
} arbiter_quat;

/* `data` is never null, and has a zero after its `size` bytes. */
typedef struct arbiter_text {
  const char* data;
  size_t size;
} arbiter_text;

/* Such as "0.1.0". */
ARBITER_API const char* arbiter_version(void);
/* The cause of this thread's last error, in words for the user. */
ARBITER_API const char* arbiter_last_error(void);
/* If that error came from the server's goodbye, its reason, such as "unauthorized" or "kicked"; else "". */
ARBITER_API const char* arbiter_last_reason(void);

/* ---- The session ---- */

enum { ARBITER_SPECTATOR, ARBITER_PLAYER, ARBITER_CONTROLLER };

/* Picks the events that pass all of its tests. A contact or a stay in a trigger is judged once, as it begins.
 */
typedef struct arbiter_event_filter {
  /* One of the event's bodies must be among `bodies`, be in one of `layers`, or with `own` be the player's or
   * the vehicle that it drives. If none of the three is set, any body will do. */
  const char* const* bodies; /* Names or "#ID", and then a null. */
  uint32_t layers;
  uint32_t types; /* Such as ARBITER_EVENT_BIT(ARBITER_COLLISION_ENTER), or several. 0 is any. */
  /* For collisions: the least speed of approach and impulse of their ARBITER_COLLISION_ENTER. */
  float min_speed, min_impulse;
  uint8_t own;
} arbiter_event_filter;

#define ARBITER_EVENT_BIT(kind) (UINT32_C(1) << ((kind) - ARBITER_COLLISION_ENTER))

/* Any text may be null. */
typedef struct arbiter_options {
  const char* name;       /* A player's. By default the server picks one. */
  const char* room;       /* By default the main room. */
  const char* join_token; /* For a server with a join secret. It supplies the name and the room. */
  const char* controller_secret;
  const char* resume_token; /* From the arbiter_status of an earlier client, to take up its session. */
  const char* ca_file;      /* For tls://: PEM certificates to trust, in place of the system's. */
  uint32_t role;
  float snapshot_rate;  /* A second. */
  uint32_t byte_budget; /* A second. */
  uint8_t draw;         /* The world is the smooth picture of arbiter_draw, not the newest snapshot. */
  uint8_t exact;        /* Exact poses and velocities, for several times the bytes. */
  uint8_t no_geometry;  /* Do not fetch hulls, meshes, compounds and height fields. */
  /* A player's picture shows it, and the bodies near it, as its input will leave them. It implies `draw`. */
  uint8_t predict;
  /* To try a worse link: this much is added to the round trip, and up to the jitter more. */
  float added_latency, added_jitter;
  /* Unless it is null, the server sends only the events that one of these picks; none if the count is 0. */
  const arbiter_event_filter* event_filters;
  size_t event_filter_size, event_filter_count;
  uint8_t compact; /* Unless `exact`: the same poses in fewer bytes, and more time to decode them. */
} arbiter_options;

typedef struct arbiter_status {
  arbiter_text name, room, scene;
  arbiter_text resume_token; /* A secret. */
  double tick;               /* Of the world. A picture's has a fraction. */
  double server_tick;        /* Where the server is now. */
  double round_trip;
  float tick_rate;
  uint32_t body;     /* A player's, once it has one. */
  uint32_t seed;     /* For a controller's random numbers. */
  uint8_t connected; /* 0 while it reconnects, and once it has ended. */
  uint8_t paused;
  uint8_t draining; /* The server will stop when its matches end. */
  uint8_t in_step;  /* The server started this program as its rules, and waits for it at each tick. */
} arbiter_status;

/* The counts run from the start of the session. */
typedef struct arbiter_prediction {
  uint64_t ticks;       /* Predicted for the first time. */
  uint64_t corrections; /* The replays that moved the player by a millimetre or more. */
  uint64_t replays;     /* One for each snapshot that disagreed about any body. */
  uint64_t replayed_ticks;
  uint64_t late_inputs;
  double tick; /* At which the last picture shows the player, or 0 if that was not predicted. */
  float last_correction, largest_correction;
} arbiter_prediction;

/* Joins "HOST:PORT" or "tls://HOST:PORT". It waits for the server's answer, or for 5 s of silence. */
ARBITER_API arbiter_result arbiter_connect(const char* address, const arbiter_options* options, size_t size,
                                           arbiter_client* client);
/* Leaves, and frees the client. Call it after the session has ended, too. */
ARBITER_API arbiter_result arbiter_close(arbiter_client client);

/* Call it every frame. It sends and receives, waiting at most `timeout` for something to come, and reconnects
 * if it must. It first discards the messages that were not taken. For rules in step, it ends their turn. */
ARBITER_API arbiter_result arbiter_poll(arbiter_client client, double timeout);
/* The same, but the room goes on waiting for its rules. It is how they wait for the answer to a query. */
ARBITER_API arbiter_result arbiter_poll_in_turn(arbiter_client client, double timeout);
/* With the option `draw`, call it every frame, after the poll. It moves the world on to what to show now. */
ARBITER_API arbiter_result arbiter_draw(arbiter_client client);
ARBITER_API arbiter_result arbiter_get_status(arbiter_client client, arbiter_status* status, size_t size);
ARBITER_API arbiter_result arbiter_get_prediction(arbiter_client client, arbiter_prediction* prediction,
                                                  size_t size);

/* ---- To the server ---- */

/* All that a player holds. */
typedef struct arbiter_input {
  arbiter_vec3 move; /* A direction in the world, clamped to length 1. */
  arbiter_vec3 look;
  uint32_t buttons;      /* Bits for the game's rules. */
  float throttle, steer; /* From -1 to 1. Positive is forward, and right. */
  float brake;           /* From 0 to 1. */
  uint8_t jump, sprint, crouch, handbrake;
} arbiter_input;

/* It is sent at once, and holds until the next. */
ARBITER_API arbiter_result arbiter_set_input(arbiter_client client, const arbiter_input* input, size_t size);
/* Limits what a spectator sees. With a null centre it sees all; a radius of 0 is the scene's. */
ARBITER_API arbiter_result arbiter_set_view(arbiter_client client, const arbiter_vec3* center, float radius);

/* These are sent by the next poll. `request` may be null; it gets the number that the reply will have. */

/* Gives the rules a player's JSON value, of up to 2,048 bytes. */
ARBITER_API arbiter_result arbiter_tell(arbiter_client client, const char* json, uint32_t* request);
/* Sends a controller's step, or a list of them, as JSON. */
ARBITER_API arbiter_result arbiter_request(arbiter_client client, const char* json, uint32_t* request);
/* For rules in step: the server logs and counts this failure, and `arbiter simulate` fails. */
ARBITER_API arbiter_result arbiter_report_fault(arbiter_client client, const char* text);

/* ---- Messages ---- */

/* Later releases add kinds. Skip those that you do not know. */
enum {
  ARBITER_NO_MESSAGE,
  ARBITER_WELCOME, /* It has joined, or joined again. `flag`: the session was resumed. */
  ARBITER_TICK,    /* A snapshot has come, and its events and values have been given. */
  ARBITER_VALUE,   /* `name` is now `text`, or is gone if that is empty. `a`: its body, if any. */
  ARBITER_NOTE,    /* `text`, from the rules. */
  ARBITER_REPLY,   /* To `request`. `text` is the JSON of its results or, with `flag`, the error.
                    * If that is only that the room is closing, `name` is "finished" or "stopping". */

  /* The world's events, between `a` and `b`. With the option `draw`, they come when they are drawn.
   * `flag`: nothing happened, but an open pair came into view or left it. */
  ARBITER_COLLISION_ENTER = 32,
  ARBITER_COLLISION_STAY,
  ARBITER_COLLISION_EXIT,
  ARBITER_TRIGGER_ENTER, /* `a` is the trigger. */
  ARBITER_TRIGGER_STAY,
  ARBITER_TRIGGER_EXIT,
  ARBITER_JOINT_BREAK, /* Of the joint `name`. */
  ARBITER_OUT_OF_WORLD,
  ARBITER_REST,

  /* For controllers. `name` is the player, or the room. */
  ARBITER_PLAYER_JOINED = 64,
  ARBITER_PLAYER_LEFT,
  ARBITER_PLAYER_INPUT, /* It now holds `input`. */
  ARBITER_PLAYER_DROPPED,
  ARBITER_PLAYER_RESUMED,
  ARBITER_ROOM_OPENED,
  ARBITER_ROOM_CLOSED,
  ARBITER_PLAYER_TOLD, /* `text` is its JSON. */
  /* The notices that follow, up to ARBITER_ROSTER_END, list all that is there. Each welcome brings one. */
  ARBITER_ROSTER_BEGIN = 94,
  ARBITER_ROSTER_END,

  /* From arbiter_draw, in this order, and before its events. Only `a.id` is set. */
  ARBITER_WORLD_RESET = 96, /* Forget every body. */
  ARBITER_BODY_REMOVED,
  ARBITER_BODY_ADDED,
  ARBITER_BODY_REDEFINED, /* Its tag, shape or the like has changed. */

  /* With the option `predict`, each once and as soon as it is drawn. The server may not agree, so use them
   * for sounds and sparks. */
  ARBITER_PREDICTED_JUMP = 127,
  ARBITER_PREDICTED_COLLISION_ENTER,
  ARBITER_PREDICTED_TRIGGER_ENTER = 131
};

/* A body as a message names it. It may be gone from the world. Its id is 0 if there is none. */
typedef struct arbiter_body_ref {
  arbiter_text name, tag;
  uint32_t id;
  uint8_t player;
} arbiter_body_ref;

typedef struct arbiter_message {
  arbiter_body_ref a, b;
  arbiter_text name, text;
  const arbiter_input* input; /* Null but for ARBITER_PLAYER_INPUT. */
  uint32_t kind;
  uint32_t tick;
  uint32_t request;
  uint32_t flag;
  /* For ARBITER_COLLISION_ENTER and ARBITER_COLLISION_STAY. The normal is from a to b. */
  arbiter_vec3 point, normal;
  float depth, speed, impulse;
  uint32_t predicted; /* This event is, or has been, given as a prediction. Play its sound only then. */
} arbiter_message;

/* Takes the next of the messages that the last poll and draw brought. Then its kind is ARBITER_NO_MESSAGE. */
ARBITER_API arbiter_result arbiter_next_message(arbiter_client client, arbiter_message* message, size_t size);

/* ---- The world ---- */

typedef struct arbiter_pose {
  uint32_t id;
  arbiter_vec3 position;
  arbiter_quat rotation;
} arbiter_pose;

enum {
  ARBITER_SHAPE_UNKNOWN, /* From a newer server. */
  ARBITER_SHAPE_SPHERE,
  ARBITER_SHAPE_BOX,
  ARBITER_SHAPE_CAPSULE,
  ARBITER_SHAPE_CYLINDER,
  ARBITER_SHAPE_SEGMENT,
  ARBITER_SHAPE_PLANE,
  ARBITER_SHAPE_HULL,
  ARBITER_SHAPE_MESH,
  ARBITER_SHAPE_COMPOUND,
  ARBITER_SHAPE_HEIGHTFIELD
};

/* Each type sets only the members that it needs. */
typedef struct arbiter_shape {
  uint32_t type;
  uint32_t geometry;       /* Hull, mesh, height field: for arbiter_get_mesh. Compound: for its children. */
  float radius;            /* Sphere, capsule, cylinder. */
  float half_height;       /* Capsule, cylinder: along y, to the centre of a cap. */
  arbiter_vec3 half_size;  /* Box. */
  arbiter_vec3 start, end; /* Segment. */
  arbiter_vec3 normal;     /* Plane. */
  arbiter_vec3 scale;      /* Mesh. */
} arbiter_shape;

enum { ARBITER_DYNAMIC, ARBITER_KINEMATIC, ARBITER_STATIC };

typedef struct arbiter_body {
  arbiter_text name, tag;
  uint32_t id;
  uint32_t motion;
  arbiter_shape shape;
  arbiter_vec3 position;
  arbiter_quat rotation;
  arbiter_vec3 velocity, angular_velocity; /* Worked out from poses, without the option `exact`. */
  arbiter_vec3 look;                       /* A player's: a unit vector, or zero. */
  uint32_t drives;                         /* The vehicle that a player steers, or 0. */
  uint8_t asleep, trigger, player, crouching;
  uint8_t predicted; /* It is drawn ahead of the others. */
} arbiter_body;

/* To draw it, turn it by -roll about x, then by -steer about y, and put it at its position. */
typedef struct arbiter_wheel {
  arbiter_vec3 position; /* Of its centre now, in the body's space. */
  float radius, steer, roll;
  float slip; /* From 0 while the tyre grips to 1 in a full skid. */
  uint32_t grounded;
} arbiter_wheel;

typedef struct arbiter_value {
  arbiter_text key, text;
} arbiter_value;

typedef struct arbiter_mesh {
  const arbiter_vec3* vertices;
  const uint32_t* indices; /* Three for each triangle, counter-clockwise. */
  size_t vertex_count, index_count;
} arbiter_mesh;

typedef struct arbiter_child {
  arbiter_shape shape;
  arbiter_vec3 position;
  arbiter_quat rotation;
  uint32_t trigger;
} arbiter_child;

/* Of every body in view, by id. */
ARBITER_API arbiter_result arbiter_get_poses(arbiter_client client, arbiter_pose* poses, size_t size,
                                             size_t capacity, size_t* count);
ARBITER_API arbiter_result arbiter_get_body(arbiter_client client, uint32_t id, arbiter_body* body,
                                            size_t size);
/* It looks at every body, so keep the id. */
ARBITER_API arbiter_result arbiter_find_body(arbiter_client client, const char* name, uint32_t* id);
ARBITER_API arbiter_result arbiter_get_wheels(arbiter_client client, uint32_t body, arbiter_wheel* wheels,
                                              size_t size, size_t capacity, size_t* count);

/* A body's values or, with 0, the room's. They are the newest, also with the option `draw`. */
ARBITER_API arbiter_result arbiter_get_values(arbiter_client client, uint32_t body, arbiter_value* values,
                                              size_t size, size_t capacity, size_t* count);
/* Empty if it is not set. */
ARBITER_API arbiter_result arbiter_get_value(arbiter_client client, uint32_t body, const char* key,
                                             arbiter_text* text);

/* Large geometry can come some time after its body. Until then these give ARBITER_ERROR_NOT_FOUND. */
ARBITER_API arbiter_result arbiter_get_mesh(arbiter_client client, uint32_t geometry, arbiter_mesh* mesh,
                                            size_t size);
ARBITER_API arbiter_result arbiter_get_children(arbiter_client client, uint32_t geometry,
                                                arbiter_child* children, size_t size, size_t capacity,
                                                size_t* count);

/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif
