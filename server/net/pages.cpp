#include "net/pages.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"
#include "net/io_thread.hpp"
#include "ops/http_client.hpp"

namespace arbiter::net {
namespace {

std::string content_type_of(std::string_view path) {
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, const char*>>({
      {".html", "text/html; charset=utf-8"},
      {".js", "text/javascript; charset=utf-8"},
      {".mjs", "text/javascript; charset=utf-8"},
      {".css", "text/css; charset=utf-8"},
      {".txt", "text/plain; charset=utf-8"},
      {".json", "application/json"},
      {".wasm", "application/wasm"},
      {".svg", "image/svg+xml"},
      {".png", "image/png"},
      {".jpg", "image/jpeg"},
      {".jpeg", "image/jpeg"},
      {".gif", "image/gif"},
      {".webp", "image/webp"},
      {".ico", "image/x-icon"},
      {".glb", "model/gltf-binary"},
      {".gltf", "model/gltf+json"},
      {".mp3", "audio/mpeg"},
      {".ogg", "audio/ogg"},
      {".wav", "audio/wav"},
      {".woff2", "font/woff2"},
  });
  const std::string name = lower_case(path);
  for (const auto& [ending, type] : kTypes) {
    if (name.ends_with(ending)) return type;
  }
  return "application/octet-stream";
}

/// Empty if there is none.
std::string_view viewer_file(std::string_view name) {
  const std::span<const EmbeddedFile> files = viewer_files();
  const auto file = std::ranges::find(files, name, &EmbeddedFile::name);
  return file == files.end() ? std::string_view() : file->content;
}

/// A game's files come before the viewer's, whose own page is also at "/viewer".
Page file_page(const Site& site, std::string_view encoded_path) {
  if (!encoded_path.starts_with('/')) return text_page(404, "there is no such page");
  std::string name = ops::decode_url_path(encoded_path.substr(1));
  if (name.empty() || name.ends_with('/')) name += "index.html";
  if (const auto own = site.find(name))
    return {.content_type = content_type_of(name), .shared_body = *own, .owner = own};

  if (name == "viewer") name = "index.html";
  if (name == "index.html" && !has_viewer()) {
    return text_page(
        200, "This is an Arbiter server. It was built without its viewer; -DARBITER_VIEWER=ON adds that.");
  }
  const std::string_view content = viewer_file(name);
  if (content.empty()) return text_page(404, "there is no such page");
  return {.content_type = content_type_of(name),
          .shared_body = content,
          .gzipped_body = viewer_file(name + ".gz")};
}

/// The scheme's case does not matter (RFC 9110).
std::string_view bearer_token(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  if (lower_case(authorization.substr(0, kScheme.size())) != kScheme) return {};
  return authorization.substr(authorization.rfind(' ') + 1);
}

}  // namespace

Page text_page(uint16_t status, std::string_view text) {
  return {"text/plain; charset=utf-8", std::string(text) + '\n', status};
}

Page refusal_page(const AcceptedSocket& from, uint16_t status, const wire::ProtocolError& refusal) {
  from.refuse(refusal.reason(), refusal.what());
  return text_page(status, refusal.what());
}

Page page_for(const AcceptedSocket& from, std::string_view target, std::string_view authorization) {
  const Port& port = from.io_thread.port();
  const std::string_view path = target.substr(0, target.find('?'));
  const auto route = std::ranges::find(port.routes, path, &Route::path);
  const bool routed = route != port.routes.end();
  if (routed && route->access == Access::probe) return route->answer();
  if (from.refusal)
    return refusal_page(from, from.refusal->reason() == wire::Reason::full ? 503 : 403, *from.refusal);
  if (!routed) return file_page(*port.site, path);
  try {
    port.server->context().access.authenticator().check_monitor(bearer_token(authorization));
  } catch (const wire::ProtocolError& refusal) {
    return refusal_page(from, 401, refusal);
  }
  return route->answer();
}

}  // namespace arbiter::net
