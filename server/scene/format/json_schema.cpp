#include <rapidjson/prettywriter.h>
#include <rapidjson/stringbuffer.h>

#include <span>

#include "physics/math/function_ref.hpp"
#include "scene/format/scene_keys.hpp"
#include "scene/scene.hpp"

namespace arbiter::scene {
namespace {

/// A writer with names for the few patterns that a schema is made of.
class SchemaText {
 public:
  SchemaText() { writer_.SetIndent(' ', 2); }

  SchemaText& key(std::string_view name) { return text(name); }
  SchemaText& text(std::string_view value) {
    writer_.String(value.data(), static_cast<unsigned>(value.size()));
    return *this;
  }
  void raw(const std::string& json) { writer_.RawValue(json.data(), json.size(), rapidjson::kNumberType); }
  void object(FunctionRef<void()> members) {
    writer_.StartObject();
    members();
    writer_.EndObject();
  }
  void array(FunctionRef<void()> items) {
    writer_.StartArray();
    items();
    writer_.EndArray();
  }
  void words(std::span<const std::string_view> list) {
    array([&] {
      for (const std::string_view word : list) text(word);
    });
  }
  std::string result() const { return {buffer_.GetString(), buffer_.GetSize()}; }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer_{buffer_};
};

/// The visitor that writes the schema of an object.
class KeyDescriber {
 public:
  explicit KeyDescriber(SchemaText& out) : out_(out) {}

  template <class Field>
  void operator()(std::string_view name, Field& field, std::string_view help) {
    out_.key(name).object([&] {
      out_.key("description").text(help);
      describe(field);
    });
  }

  template <class Field>
  void required(std::string_view name, Field& field, std::string_view help) {
    required_.push_back(name);
    (*this)(name, field, help);
  }

  void for_requests(std::string_view /*name*/, std::string& /*field*/) {}

  template <class Variant>
  void one_of(Variant& variant, std::span<const Choice> choices) {
    one_of_ = choices;
    for (size_t i = 0; i < choices.size(); ++i) {
      emplace_alternative(variant, i, [&](auto& value) { (*this)(choices[i].name, value, choices[i].help); });
    }
  }

  template <class Variant>
  void by_type(Variant& variant, std::span<const Choice> choices) {
    out_.key("oneOf").array([&] {
      for (size_t i = 0; i < choices.size(); ++i) {
        out_.object([&] {
          emplace_alternative(variant, i, [&](auto& value) { describe_object(value, &choices[i]); });
        });
      }
    });
  }

  template <class Struct>
  void describe_object(Struct& value, const Choice* type = nullptr) {
    KeyDescriber inner(out_);
    out_.key("type").text("object");
    out_.key("additionalProperties").raw("false");
    out_.key("properties").object([&] {
      if (type) inner.describe_type(*type);
      keys(inner, value);
    });
    inner.describe_needs();
  }

 private:
  void describe_type(const Choice& type) {
    required_.emplace_back("type");
    out_.key("type").object([&] {
      out_.key("description").text(type.help);
      out_.key("enum").words({&type.name, 1});
    });
  }

  void describe_needs() {
    if (!required_.empty()) out_.key("required").words(required_);
    if (one_of_.empty()) return;
    out_.key("oneOf").array([&] {
      for (const Choice& choice : one_of_)
        out_.object([&] { out_.key("required").words({&choice.name, 1}); });
    });
  }

  template <class Struct>
  void describe(Struct& value) {
    if constexpr (std::is_enum_v<Struct>) {
      out_.key("enum").words(kNames<Struct>);
    } else {
      describe_object(value);
    }
  }

  void describe(bool& /*value*/) { out_.key("type").text("boolean"); }
  void describe(float& /*value*/) { out_.key("type").text("number"); }
  void describe(std::string& /*value*/) { out_.key("type").text("string"); }
  void describe(Vec3& /*value*/) { describe_array<float>(3); }
  void describe(Quat& /*value*/) { describe_array<float>(4); }
  /// By reference, since a compound's children have shapes too.
  void describe(ShapeKeys& /*value*/) { out_.key("$ref").text("#/definitions/shape"); }

  void describe(uint32_t& /*value*/) {
    out_.key("type").text("integer");
    out_.key("minimum").raw("0");
    out_.key("maximum").raw(std::to_string(UINT32_MAX));
  }

  void describe(Unbounded& /*value*/) {
    out_.key("anyOf").raw(R"([{"type": "number"}, {"enum": ["infinite"]}])");
  }

  template <class Item>
  void describe(std::optional<Item>& value) {
    describe(value.emplace());
  }

  template <class Item>
  void describe(std::vector<Item>& /*values*/) {
    describe_array<Item>(0);
  }

  template <class Item>
  void describe(std::array<Item, 3>& /*values*/) {
    describe_array<Item>(3);
  }

  /// Of any length if `length` is 0.
  template <class Item>
  void describe_array(int length) {
    out_.key("type").text("array");
    if (length > 0) out_.key("minItems").raw(std::to_string(length));
    if (length > 0) out_.key("maxItems").raw(std::to_string(length));
    Item item{};
    out_.key("items").object([&] { describe(item); });
  }

  SchemaText& out_;
  std::vector<std::string_view> required_;
  std::span<const Choice> one_of_;
};

}  // namespace

std::string json_schema() {
  SchemaText out;
  KeyDescriber describer(out);
  SceneKeys scene;
  ShapeKeys shape;
  out.object([&] {
    out.key("$schema").text("http://json-schema.org/draft-07/schema#");
    out.key("title").text("Arbiter scene");
    // Visual Studio Code reads these two.
    out.key("allowComments").raw("true");
    out.key("allowTrailingCommas").raw("true");
    describer.describe_object(scene);
    out.key("definitions").object([&] { out.key("shape").object([&] { keys(describer, shape); }); });
  });
  return out.result() + '\n';
}

}  // namespace arbiter::scene
