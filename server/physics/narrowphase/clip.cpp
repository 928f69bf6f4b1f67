// Contact points by clipping the incident feature against the side planes of the reference face (Gregorius,
// "Robust Contact Creation for Physics Simulations", 2015). Edges are clipped four at a time, as intervals
// (Liang and Barsky, "A New Concept and Method for Line Clipping", 1984), and the reference face's vertices
// inside the incident one are then added.

#include "physics/narrowphase/clip.hpp"

#include "physics/tuning.hpp"

namespace arbiter::physics::collision {
namespace {

/// Side planes are moved out by this much, so that collinear edges do not flicker.
constexpr float kOutlineSlack_m = 0.0001F;
/// A face whose normal is farther than this cosine from the contact normal is too steep to clip against.
constexpr float kMinAlignment = 0.1F;
/// A side that crosses an edge at more than this (2.5 degrees) touches it at one point.
constexpr float kLeaningCosine = 0.999F;

/// Adds points of one feature, measured against a plane of the other. `up` points from the plane to them.
void add_points(const Vec3x4& at, Mask4 wanted, Float4 heights, Vec up, SeparationRange range,
                ContactPoints& points) {
  const Float4 separations = max4(heights, all(range.min));
  points.append({at - all(up) * (separations * 0.5F), separations}, wanted & (heights <= range.max));
}

Float4 heights_over(const Feature& face, const Vec3x4& at, Vec up) {
  return dot4(at - all(face.corner(0)), face.normal * (1 / dot(face.normal, up)));
}

/// The planes through four of a face's edges, parallel to `up`. `outward` is as long as its edge.
struct SidePlanes {
  Vec3x4 corners, outward;

  SidePlanes(const Feature& face, uint32_t group, Vec up)
      : corners(face.corners[group]),
        outward(cross4(face.ends(group) - corners, up * sign(dot(face.normal, up)))) {}

  /// About `slack` in the units of `outward`.
  Float4 scaled(float slack) const {
    return max4(max4(abs4(outward.x), abs4(outward.y)), abs4(outward.z)) * slack;
  }
};

/// The interval of each of four edges that is inside the side planes. Empty if `enter` is past `leave`.
struct Spans {
  Float4 enter = all(0), leave = all(1);

  /// Clips to one plane. An edge starts `outside` it, and ends at `outside + rate`.
  void cut(Float4 outside, Float4 rate) {
    const Float4 crossing = -outside / (rate == 0 ? all(1) : rate);
    enter = max4(enter, rate < 0 ? crossing : (((rate == 0) & (outside > 0)) ? all(2) : all(0)));
    leave = min4(leave, rate > 0 ? crossing : all(1));
  }
};

Spans cut_to_polygon(const Feature& reference, Vec up, const Vec3x4& from, const Vec3x4& edges) {
  Spans spans;
  for (uint32_t group = 0; group < reference.groups(); ++group) {
    const SidePlanes planes(reference, group, up);
    const Float4 slack = planes.scaled(kOutlineSlack_m);
    for (int i = 0; i < 4; ++i) {
      spans.cut(dot4(from - all(planes.corners[i]), planes.outward[i]) - slack[i],
                dot4(edges, planes.outward[i]));
    }
  }
  return spans;
}

Spans cut_to_disc(const Feature& reference, Vec up, const Vec3x4& from, const Vec3x4& edges) {
  const Vec3x4 start = from - all(up) * heights_over(reference, from, up) - all(reference.center);
  const Vec3x4 step = edges - all(up) * (dot4(edges, reference.normal) / dot(reference.normal, up));
  const Float4 squared = max4(dot4(step, step), all(1e-20F));
  const Float4 middle = -dot4(start, step) / squared;
  const Vec3x4 nearest = start + step * middle;
  const Float4 room =
      (reference.radius + kOutlineSlack_m) * (reference.radius + kOutlineSlack_m) - dot4(nearest, nearest);
  const Float4 half = sqrt4(max4(room, all(0)) / squared);
  return {room < 0 ? all(2) : max4(middle - half, all(0)), min4(middle + half, all(1))};
}

/// Side planes that are moved out meet far past a triangle's acute corner. This cuts an edge short of that
/// tip.
void cut_to_corners(const Feature& triangle, Vec up, Vec from, Vec edge, Spans& spans) {
  const Vec along = reject(edge, up);
  const Float4 places = dot4(triangle.corners[0] - all(from), along);
  const float squared = length_squared(along), slack = tuning::kLinearSlop_m / 4 * std::sqrt(squared);
  spans.cut(Float4{min_lane(places), -max_lane(places), 0, 0} - slack, Float4{-squared, squared, 0, 0});
}

/// Clips an edge, or a capsule's or cylinder's side. `up` points from the reference face to it.
void clip_side_to_face(const Feature& reference, const Feature& incident, Vec up, SeparationRange range,
                       ContactPoints& points) {
  assert(reference.is_face() && !incident.is_face());
  const Vec from = incident.corner(0), edge = incident.corner(1) - from;
  Spans spans;
  if (reference.is_disc()) {
    spans = cut_to_disc(reference, up, all(from), all(edge));
  } else {
    // The slack grows with the radius, so that a round side that lies along an edge keeps both points.
    const float slack = kOutlineSlack_m + 0.001F * incident.radius;
    for (uint32_t group = 0; group < reference.groups(); ++group) {
      const SidePlanes planes(reference, group, up);
      spans.cut(dot4(all(from) - planes.corners, planes.outward) - planes.scaled(slack),
                dot4(planes.outward, edge));
    }
    if (reference.count == 3) cut_to_corners(reference, up, from, edge, spans);
  }
  const float enter = max_lane(spans.enter), leave = min_lane(spans.leave);
  if (enter > leave) return;
  const Vec3x4 ends = all(from) + all(edge) * Float4{enter, leave, 0, 0};
  add_points(ends, kLaneIndex < 2, heights_over(reference, ends, up), up, range, points);
}

void clip_faces(const Feature& reference, const Feature& incident, Vec up, SeparationRange range,
                ContactPoints& points) {
  bool whole = true;
  for (uint32_t group = 0; group < incident.groups(); ++group) {
    const Vec3x4& from = incident.corners[group];
    const Vec3x4 edges = incident.ends(group) - from;
    const Spans spans = reference.is_disc() ? cut_to_disc(reference, up, from, edges)
                                            : cut_to_polygon(reference, up, from, edges);
    const Mask4 inside = (spans.enter <= spans.leave) & incident.in_use(group);
    const Vec3x4 first = from + edges * min4(spans.enter, all(1));
    add_points(first, inside, heights_over(reference, first, up), up, range, points);
    if (bits((spans.leave < 1) & incident.in_use(group)) == 0) continue;
    whole = false;
    const Vec3x4 last = from + edges * max4(spans.leave, all(0));
    add_points(last, inside & (spans.leave < 1), heights_over(reference, last, up), up, range, points);
  }
  if (whole || std::abs(dot(incident.normal, up)) < kMinAlignment) return;
  for (uint32_t group = 0; group < reference.groups(); ++group) {
    const Vec3x4& at = reference.corners[group];
    Mask4 inside = reference.in_use(group);
    for (uint32_t around = 0; around < incident.groups(); ++around) {
      const SidePlanes planes(incident, around, up);
      for (int i = 0; i < 4; ++i) inside &= dot4(at - all(planes.corners[i]), planes.outward[i]) <= 0;
    }
    add_points(at, inside, heights_over(incident, at, -up), -up, range, points);
  }
}

/// Two nearly parallel sides touch at both ends of the interval that they share.
void clip_sides(const Feature& a, const Feature& b, Vec normal, SeparationRange range,
                ContactPoints& points) {
  const Vec edge_a = a.corner(1) - a.corner(0), edge_b = b.corner(1) - b.corner(0);
  const float both = dot(edge_a, edge_b), squared = length_squared(edge_a);
  if (both * both < 0.9F * squared * length_squared(edge_b)) return;
  const float start = dot(b.corner(0) - a.corner(0), edge_a) / squared, end = start + both / squared;
  const Float4 along_a = clamp4(Float4{start, end, start, start}, 0, 1);
  if (along_a[0] == along_a[1]) return;
  const Vec3x4 on_b = all(b.corner(0)) + all(edge_b) * ((along_a - start) / (end - start));
  const Vec3x4 offset = on_b - all(a.corner(0)) - all(edge_a) * along_a;
  const Float4 heights = dot4(offset, normal);
  const Vec3x4 aside = offset - all(normal) * heights;
  // Beside the line of contact, the curved surfaces are farther apart, by the sagitta.
  const float radii = a.radius + b.radius + kOutlineSlack_m;
  const Float4 drop = dot4(aside, aside) / (2 * radii);
  const Vec3x4 touching = on_b + (all(normal) * drop - aside) * all(b.radius / radii);
  // If the normal leans along the sides, they meet at an end, and penetration only makes them seem to
  // overlap.
  const Float4 lengthwise = min4(heights, all(0)) * dot(normal, edge_a);
  const Mask4 facing = lengthwise * lengthwise <= tuning::kLinearSlop_m * tuning::kLinearSlop_m * squared;
  add_points(touching, (kLaneIndex < 2) & facing, heights + drop, normal, range, points);
}

/// The edge of a face whose ends are nearest to the line of a side.
Feature nearest_edge(const Feature& face, const Feature& side, Vec up) {
  const Vec across = cross(side.corner(1) - side.corner(0), up);
  const auto aside = [&](uint32_t i) {
    return std::abs(dot(face.corner(i % face.count) - side.corner(0), across));
  };
  uint32_t best = 0;
  for (uint32_t i = 1; i < face.count; ++i) {
    if (aside(i) + aside(i + 1) < aside(best) + aside(best + 1)) best = i;
  }
  return {face.corner(best), face.corner((best + 1) % face.count)};
}

}  // namespace

void clip(const Feature& a, const Feature& b, Vec normal, SeparationRange range, ContactPoints& points) {
  assert(b.count > 1);
  if (a.is_edge() && b.is_edge()) return clip_sides(a, b, normal, range, points);
  const float alignment_a = std::abs(dot(a.normal, normal)), alignment_b = std::abs(dot(b.normal, normal));
  if (max(alignment_a, alignment_b) < kMinAlignment) return;
  // Only the reference face can be a true circle, so it is the larger disc.
  const bool b_is_reference = a.is_disc() || b.is_disc()
                                  ? b.is_disc() && (!a.is_disc() || b.radius > a.radius)
                                  : alignment_b > alignment_a + 0.001F;
  const Feature &reference = b_is_reference ? b : a, &incident = b_is_reference ? a : b;
  const Vec up = b_is_reference ? -normal : normal;
  if (incident.is_face()) return clip_faces(reference, incident, up, range, points);
  clip_side_to_face(reference, incident, up, range, points);
}

void clip_side_to_edge(const Feature& face, const Feature& side, Vec up, SeparationRange range,
                       ContactPoints& points) {
  if (!face.is_face() || face.is_disc() || !side.is_edge() || side.radius == 0) return;
  const Feature edge = nearest_edge(face, side, up);
  const Vec along = normalize(side.corner(1) - side.corner(0));
  if (std::abs(dot(normalize(edge.corner(1) - edge.corner(0)), along)) > kLeaningCosine)
    clip_sides(edge, side, up, range, points);
}

void clip_to_plane(const Feature& b, Vec normal, float offset, SeparationRange range, ContactPoints& points) {
  for (uint32_t group = 0; group < b.groups(); ++group) {
    add_points(b.corners[group], b.in_use(group), dot4(b.corners[group], normal) - offset, normal, range,
               points);
  }
}

}  // namespace arbiter::physics::collision
