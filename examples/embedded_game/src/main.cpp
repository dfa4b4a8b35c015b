// Mounts a pak and prints the entities of a scene.
//   crates PAK SCENE   a pak that was just cooked
//   crates             a shipped package, as its game.cfg says
#include <zpkg.h>

#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

static void check(zpkg_result result, const std::string &what) {
    if (result != ZPKG_OK) throw std::runtime_error(what + ": " + zpkg_message(result));
}

static std::map<std::string, std::string> read_config(const std::filesystem::path &root) {
    std::map<std::string, std::string> config;
    std::ifstream file(root / "game.cfg");
    for (std::string key, value; std::getline(file, key, '=') && std::getline(file, value);) config[key] = value;
    config["pak"] = (root / config["pak"]).string();
    return config;
}

static void print_scene(const std::string &pak_path, const std::string &scene_path) {
    std::ifstream file(pak_path, std::ios::binary);
    if (!file) throw std::runtime_error(pak_path + ": cannot be opened");
    const std::vector<char> bytes(std::istreambuf_iterator<char>(file), {});  // a real game would map it

    zpkg_pak pak;
    zpkg_mount mount;
    check(zpkg_open_memory(&pak, bytes.data(), bytes.size()), pak_path);
    zpkg_mount_init(&mount, "/pak", GAME_PLATFORM, GAME_STAMP);
    check(zpkg_mount_add(&mount, &pak), pak_path);

    zpkg_entry entry;
    check(zpkg_mount_find(&mount, ("/pak/" + scene_path).c_str(), &entry), scene_path);
    std::vector<char> payload(entry.size), scratch(zpkg_scratch_size(&entry));
    check(zpkg_read(&entry, payload.data(), payload.size(), scratch.data(), scratch.size()), scene_path);

    zpkg_scene scene;
    check(zpkg_scene_view(&scene, payload.data(), payload.size()), scene_path);
    for (uint32_t n = 0; n < scene.entity_count; n++) std::cout << scene.text + scene.entities[n].name.first << '\n';
}

int main(int count, char **arguments) try {
    if (count == 3) {
        print_scene(arguments[1], arguments[2]);
    } else {
        auto config = read_config(std::filesystem::absolute(arguments[0]).parent_path() / "..");
        print_scene(config["pak"], config["start_scene"]);
    }
} catch (const std::exception &error) {
    std::cerr << error.what() << '\n';
    return 1;
}
