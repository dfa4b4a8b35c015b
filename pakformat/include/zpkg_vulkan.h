/* zpkg_vulkan.h: fills Vulkan's structs from zpkg.h's views. C99 or C++17, MIT licence.
 *
 *     VkImageCreateInfo info = zpkg_vk_image(&texture);
 *     vkCreateImage(device, &info, NULL, &image);
 *
 * It calls no Vulkan function, so it suits any loader and any allocator. Include volk.h or the like first, if you use
 * one. Each struct is valid as it is, and yours to change. The bodies are in zpkg/vulkan.h.
 */
#ifndef ZPKG_VULKAN_H
#define ZPKG_VULKAN_H

#include <vulkan/vulkan_core.h>

#include "zpkg.h"

/* ---- Textures: plain, arrays, cubes, arrays of cubes and volumes ------------------------------------ */

/* An image to copy to and sample. The device must support its format, and an array of cubes needs imageCubeArray. */
static inline VkImageCreateInfo zpkg_vk_image(const zpkg_texture *texture);

/* A view of all of it. Its `subresourceRange` also serves the barriers before and after the copies. */
static inline VkImageViewCreateInfo zpkg_vk_image_view(const zpkg_texture *texture, VkImage image);

/* The copy of one mip, below `level_count`, with all its array layers, faces or slices. The whole payload is in the
 * buffer at `payload_offset`, a multiple of 16. If you stage a mip alone, set `bufferOffset` to its place. */
static inline VkBufferImageCopy zpkg_vk_copy(const zpkg_texture *texture, uint32_t level, VkDeviceSize payload_offset);

/* How a material samples a texture, without anisotropy. A value from a later release becomes linear, or repeat. */
static inline VkSamplerCreateInfo zpkg_vk_sampler(const zpkg_binding *binding);

/* ---- Vertices --------------------------------------------------------------------------------------- */

#define ZPKG_VK_MAX_INPUTS 32

/* What a shader reads at one location, as for zpkg_find_attribute: {ZPKG_UV0, 0, -1}. The second four of eight
 * joints are {ZPKG_JOINTS, 1, -1} and {ZPKG_WEIGHTS, 1, -1}. */
typedef struct zpkg_vk_input {
    zpkg_semantic semantic;
    uint32_t set;
    int32_t target;
} zpkg_vk_input;

/* How to draw one primitive, from a buffer that holds its mesh's `data`. Offsets count from the start of that. */
typedef struct zpkg_vk_geometry {
    VkVertexInputAttributeDescription attributes[ZPKG_VK_MAX_INPUTS];
    VkVertexInputBindingDescription bindings[ZPKG_VK_MAX_INPUTS];
    VkDeviceSize binding_offsets[ZPKG_VK_MAX_INPUTS]; /* for vkCmdBindVertexBuffers */
    uint32_t attribute_count, binding_count;
    VkPrimitiveTopology topology;
    VkIndexType index_type; /* of every LOD, whose indices start at its `data.first` */
} zpkg_vk_geometry;

/* Gives `inputs[n]` location n. Attributes that are interleaved share a binding, and bindings are numbered as they are
 * first used, so primitives of one declared layout differ only in their offsets, topology and index type.
 * Fails with ZPKG_NOT_FOUND if the primitive lacks an input, ZPKG_BAD_BUFFER past ZPKG_VK_MAX_INPUTS,
 * ZPKG_NOT_IN_PLACE for a mesh under the codec, and ZPKG_WRONG_VERSION for a topology from a later release. */
static inline zpkg_result zpkg_vk_primitive(zpkg_vk_geometry *geometry, const zpkg_mesh *mesh,
                                            const zpkg_primitive *primitive, const zpkg_vk_input *inputs,
                                            uint32_t input_count);

/* A pipeline's vertex input. It points into `geometry`. */
static inline VkPipelineVertexInputStateCreateInfo zpkg_vk_vertex_input(const zpkg_vk_geometry *geometry);

/* The winding of a draw's front faces, if your picture is not itself mirrored. With glTF's Y up, that takes a
 * projection that negates Y, or a viewport of negative height. */
static inline VkFrontFace zpkg_vk_front_face(const zpkg_draw *draw);

#include "zpkg/vulkan.h"

#endif /* ZPKG_VULKAN_H */
