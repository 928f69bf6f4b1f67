#include "cli/game_watcher.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <regex>
#include <set>

#include "base/text.hpp"
#include "cli/game_folder.hpp"
#include "scene/mesh_files.hpp"

namespace arbiter::cli {
namespace {

/// Editors replace files, and mounted folders send no notices, so the files are polled.
constexpr std::chrono::milliseconds kWatchInterval{100};
constexpr uint64_t kMaxScriptBytes = 512 << 20;

enum class Part : uint8_t { pages, scenes, rules };

using Stamps = std::map<std::filesystem::path, std::pair<std::filesystem::file_time_type, uintmax_t>>;
using StampsByPart = std::map<Part, Stamps>;

/// Any other file, such as a recording, or a log or a database that the rules write, is of no part.
StampsByPart stamps_in(const std::filesystem::path& folder) {
  static const std::set<std::string> kOfScenes{".json", ".jsonc", ".glb", ".gltf", ".bin",
                                               ".obj",  ".png",   ".raw", ".r16"};
  static const std::set<std::string> kOfRules{".js", ".mjs", ".cjs", ".ts", ".py", ".rb", ".lua", ".sh"};
  StampsByPart stamps;
  for (const std::filesystem::path& file : visible_files(folder)) {
    const auto add_to = [&](Part part) {
      std::error_code gone;
      stamps[part][file] = {last_write_time(file, gone), file_size(file, gone)};
    };
    // The rules may share a module with the pages, and a scene its level.
    const std::string extension = scene::extension_of(file);
    if (*file.lexically_relative(folder).begin() == "public") add_to(Part::pages);
    if (kOfScenes.contains(extension)) add_to(Part::scenes);
    if (kOfRules.contains(extension)) add_to(Part::rules);
  }
  return stamps;
}

/// A JSON file that a script imports is part of the rules. One that they open may be one that they write.
bool imports(const std::filesystem::path& script, const std::filesystem::path& file) {
  static const std::regex kImport(R"((?:from|import\(|require\()\s?["']([^"'\n]{1,256})["'])");
  const std::string text = read_file(script, kMaxScriptBytes);
  if (text.find(file.filename().string()) == std::string::npos) return false;
  return std::any_of(std::sregex_iterator(text.begin(), text.end(), kImport), std::sregex_iterator(),
                     [&](const std::smatch& found) {
                       return (script.parent_path() / found.str(1)).lexically_normal() ==
                              file.lexically_normal();
                     });
}

class GameWatcher {
 public:
  GameWatcher(const std::filesystem::path& game, net::Server& server, std::shared_ptr<net::Site> site)
      : game_(game),
        folder_(std::filesystem::is_directory(game) ? game : std::filesystem::absolute(game).parent_path()),
        server_(server),
        site_(std::move(site)),
        loaded_(stamps_in(folder_)),
        last_seen_(loaded_) {}

  void operator()(const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(kWatchInterval)) {
      try {
        check();
      } catch (const std::exception& error) {
        if (std::exchange(last_error_, error.what()) != error.what())
          spdlog::error("{}; the game goes on as it was", error.what());
      }
    }
  }

 private:
  void check() {
    StampsByPart present = stamps_in(folder_);
    if (std::exchange(last_seen_, present) != present) return;  // It may be half written.
    const auto take_change = [&](Part part) {
      const bool changed = std::exchange(loaded_[part], present[part]) != present[part];
      if (changed) last_error_.clear();
      return changed;
    };
    if (imported_file_has_changed(present[Part::scenes], present[Part::rules])) loaded_[Part::rules].clear();
    if (take_change(Part::pages)) site_->replace(load_site(game_));
    if (take_change(Part::scenes)) reload_scenes();
    if (!take_change(Part::rules)) return;
    if (server_.has_rules()) {
      spdlog::info("the rules have changed, and start again");
      server_.restart_rules([] {});
    } else if (exists(game_ / "rules.js")) {
      spdlog::warn("the game had no rules.js when the server started, so start the server again to run it");
    }
  }

  bool imported_file_has_changed(const Stamps& files, const Stamps& scripts) {
    Stamps changed;
    std::ranges::set_difference(files, loaded_[Part::scenes], std::inserter(changed, changed.end()));
    for (const auto& [file, stamp] : changed) {
      for (const auto& [script, its_stamp] : scripts) {
        if (file.extension() == ".json" && imports(script, file)) return true;
      }
    }
    return false;
  }

  void reload_scenes() {
    host::RoomScenes scenes = server_.host().prepare(load_scenes(game_));
    if (scenes == server_.host().scenes()) return;
    spdlog::info("a scene has changed, and its rooms start again");
    server_.restart_rules([&] { server_.host().reload(std::move(scenes)); });
  }

  std::filesystem::path game_, folder_;
  net::Server& server_;
  std::shared_ptr<net::Site> site_;
  StampsByPart loaded_, last_seen_;
  std::string last_error_;
};

}  // namespace

std::jthread watch_game(const std::filesystem::path& game, net::Server& server,
                        std::shared_ptr<net::Site> site) {
  return std::jthread(GameWatcher(game, server, std::move(site)));
}

}  // namespace arbiter::cli
