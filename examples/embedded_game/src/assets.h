// The game's paks, read through its own file IO.
#pragma once

#include <zpkg.h>

#include <filesystem>
#include <fstream>
#include <list>
#include <stdexcept>
#include <string>
#include <vector>

using Bytes = std::vector<char>;
using Paths = std::vector<std::string>;

inline void check(zpkg_result result, const std::string &what) {
    if (result != ZPKG_OK) throw std::runtime_error(what + ": " + zpkg_message(result));
}

inline std::string path_of(const zpkg_entry &entry) {
    std::string path(entry.path_size, 0);
    check(zpkg_entry_path(&entry, path.data(), path.size() + 1), "a path");
    return path;
}

inline Bytes read_range(const zpkg_entry &entry, size_t offset, size_t size) {
    Bytes bytes(size), scratch(zpkg_range_scratch_size(&entry));
    check(zpkg_read_range(&entry, offset, size, bytes.data(), scratch.data(), scratch.size()), path_of(entry));
    return bytes;
}

class Assets {
   public:
    // Later paks win.
    explicit Assets(const Paths &paths) {
        std::vector<const zpkg_pak *> paks;
        for (const std::string &path : paths) {
            Layer &layer = layers.emplace_back();
            layer.file.open(path, std::ios::binary);
            if (!layer.file) throw std::runtime_error(path + ": cannot be opened");
            check(zpkg_open_callback(&layer.pak, fetch, &layer.file, std::filesystem::file_size(path)), path);
            paks.push_back(&layer.pak);
        }
        zpkg_mount_init(&mount, "/pak", GAME_PLATFORM, GAME_STAMP);
        check(zpkg_mount_add_all(&mount, paks.data(), static_cast<uint32_t>(paks.size())), paths.back());
    }

    zpkg_entry find(const std::string &path) const {
        zpkg_entry entry;
        check(zpkg_mount_find(&mount, path.c_str(), &entry), path);
        return entry;
    }

    std::vector<zpkg_entry> used_by(const zpkg_entry &user) const {
        uint32_t count;
        zpkg_dependencies(&user, nullptr, 0, &count);
        std::vector<zpkg_uuid> uuids(count);
        check(zpkg_dependencies(&user, uuids.data(), uuids.size(), &count), path_of(user));
        std::vector<zpkg_entry> entries(count);
        for (uint32_t n = 0; n < count; n++) check(zpkg_mount_find_uuid(&mount, &uuids[n], &entries[n]), path_of(user));
        return entries;
    }

   private:
    struct Layer {
        std::ifstream file;
        zpkg_pak pak;
    };

    // A game that reads from several threads would call pread here.
    static int fetch(void *user, uint64_t offset, void *out, size_t size) {
        auto &file = *static_cast<std::ifstream *>(user);
        file.seekg(static_cast<std::streamoff>(offset));
        return !file.read(static_cast<char *>(out), static_cast<std::streamsize>(size));
    }

    std::list<Layer> layers;  // a list, as the mount points into it
    zpkg_mount mount;
};
