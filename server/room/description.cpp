#include "room/description.hpp"

namespace arbiter::room {

BodyDescription PlayerSettings::default_body(Control control) {
  BodyDescription body;
  if (control == Control::walk) {
    body.def.shape = physics::Capsule{.radius = 0.3F, .half_height = 0.6F};
  } else {
    body.def.shape = physics::Sphere{0.5F};
  }
  return body;
}

}  // namespace arbiter::room
