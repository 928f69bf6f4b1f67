#include "scene/gltf/draco.hpp"

#include <draco/compression/decode.h>

#include "scene/text.hpp"

namespace arbiter::scene::gltf {

Soup decode_draco(File& file, Json extension, Json positions) {
  const std::string_view bytes = file.view(extension.required("bufferView"));
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  draco::Mesh mesh;
  draco::Status status;
  try {
    status = draco::Decoder().DecodeBufferToGeometry(&buffer, &mesh);
  } catch (const std::exception&) {
    status = {draco::Status::DRACO_ERROR, "it holds an absurd count"};  // Draco tried to allocate it.
  }
  if (!status.ok())
    extension.fail("the compressed data is damaged: " + printable(status.error_msg_string(), 200));

  const Json id = extension.required("attributes").required("POSITION");
  const int slot = mesh.GetAttributeIdByUniqueId(id.whole());
  if (slot < 0) id.fail("the compressed data has no such attribute");
  draco::PointAttribute& attribute = *mesh.attribute(slot);
  attribute.set_normalized(positions["normalized"].boolean());

  Soup soup;
  for (draco::PointIndex i(0); i < mesh.num_points(); ++i) {
    const draco::AttributeValueIndex value = attribute.mapped_index(i);
    std::array<float, 3> xyz{};
    const bool read = value.value() < attribute.size() && attribute.ConvertValue<float, 3>(value, xyz.data());
    soup.points.push_back({xyz[0], xyz[1], xyz[2]});
    if (!read || !is_finite(soup.points.back()))
      extension.fail("a position is missing, a NaN or an infinity");
  }
  for (draco::FaceIndex i(0); i < mesh.num_faces(); ++i) {
    const auto& [a, b, c] = mesh.face(i);
    if (std::max({a, b, c}) >= mesh.num_points()) extension.fail("an index is out of range");
    soup.triangles.push_back({a.value(), b.value(), c.value()});
  }
  return soup;
}

}  // namespace arbiter::scene::gltf
