#version 330 core
// Finds each pixel's direction, and looks it up in the picture and the heat map.
in vec2 screen;
out vec4 colour;

uniform bool is_flat;
uniform mat3 rotation;      // head to world
uniform vec4 tangents;      // left, bottom, right, top

uniform vec2 half_size;     // of a picture on a virtual screen, over its distance; or 0
uniform vec4 box;           // the part of the sphere that it covers: left, top, width, height
uniform vec4 tile;          // this eye's column and row in the texture, and how many there are
uniform mat3 to_camera = mat3(1.0);  // from the level world to a tilted picture
uniform float lens_deg = 0.0;        // the angle of view, if it is two fisheye circles

uniform int planes;         // 0 for none, 1 for RGB, or luma and one or two of chroma
uniform sampler2D picture;
uniform sampler2D blue_chroma;
uniform sampler2D red_chroma;
uniform mat4x3 to_rgb;

uniform sampler2D heat;     // 0 to 1, or -1 to 1 if it is signed
uniform bool heat_is_signed;
uniform sampler2D colour_scale;
uniform float heat_opacity;

uniform vec3 dot_direction;
uniform vec3 dot_colour;
uniform float dot_radius_rad;

const float PI = 3.14159265358979;
const vec3 GRAY = vec3(128.0 / 255.0);

vec3 direction_at(vec2 place) {
    if (!is_flat) return normalize(rotation * vec3(mix(tangents.xy, tangents.zw, place), -1.0));
    vec2 angles = (place - 0.5) * vec2(2.0 * PI, PI);
    return vec3(cos(angles.y) * sin(angles.x), sin(angles.y), -cos(angles.y) * cos(angles.x));
}

// Where the ray meets the sphere or the virtual screen, from 0 to 1 with y down.
vec2 place_of(vec3 ray) {
    if (is_flat) return vec2(screen.x, 1.0 - screen.y);
    if (half_size.x > 0.0) return 0.5 + vec2(ray.x, -ray.y) / (2.0 * half_size * max(-ray.z, 1e-4));
    return 0.5 + vec2(atan(ray.x, -ray.z) / (2.0 * PI), -atan(ray.y, length(ray.xz)) / PI);
}

// Equidistant lenses, with the front one on the left.
vec2 place_in_lenses(vec3 ray) {
    float off_axis = max(length(ray.xy), 1e-9);
    vec2 offset = ray.xy * min(degrees(atan(off_axis, abs(ray.z))) / (lens_deg / 2.0), 0.99) / off_axis;
    return vec2(ray.z < 0.0 ? 0.25 + offset.x / 4.0 : 0.75 - offset.x / 4.0, 0.5 - offset.y / 2.0);
}

// How far one pixel reaches in the texture, which chooses the mipmap. Longitude jumps at the seam
// and races near the poles; taken as it is, it would blur both.
vec2 footprint(vec2 change, vec3 ray) {
    if (!is_flat && half_size.x == 0.0) change.x = (change.x - round(change.x)) * length(ray.xz);
    return change / (box.zw * tile.zw);
}

// Keeps half a texel away from the other eye's picture.
vec4 look_up(sampler2D plane, vec2 place, vec2 across, vec2 down) {
    vec2 margin = (tile.zw - 1.0) / vec2(textureSize(plane, 0));
    return textureGrad(plane, (tile.xy + clamp(place, margin, 1.0 - margin)) / tile.zw, across, down);
}

vec3 picture_at(vec3 ray) {
    vec2 uv = lens_deg > 0.0 ? place_in_lenses(ray) : place_of(ray);
    vec2 across = footprint(dFdx(uv), ray), down = footprint(dFdy(uv), ray);
    vec2 place = uv - box.xy;
    if (half_size.x == 0.0) place.x = fract(place.x);
    place /= box.zw;
    if (planes == 0 || any(greaterThan(abs(place - 0.5), vec2(0.5 + 1e-6)))) return GRAY;

    vec3 first = look_up(picture, place, across, down).rgb;
    if (planes == 1) return first;
    vec2 chroma = look_up(blue_chroma, place, across, down).rg;
    if (planes == 3) chroma.y = look_up(red_chroma, place, across, down).r;
    return clamp(to_rgb * vec4(first.r, chroma, 1.0), 0.0, 1.0);
}

void main() {
    vec3 ray = direction_at(screen);
    vec3 rgb = picture_at(to_camera * ray);

    if (heat_opacity > 0.0) {
        float value = textureLod(heat, place_of(ray), 0.0).r;
        float level = clamp(heat_is_signed ? 0.5 + value / 2.0 : value, 0.0, 1.0);
        vec3 tint = textureLod(colour_scale, vec2((level * 255.0 + 0.5) / 256.0, 0.5), 0.0).rgb;
        // Cold places keep most of the picture, so that one sees what was passed over.
        rgb = mix(rgb, tint, heat_opacity * mix(0.3, 1.0, smoothstep(0.0, 0.3, abs(value))));
    }
    if (dot_radius_rad > 0.0) {
        float chord = length(ray - dot_direction);
        float inside = (2.0 * sin(dot_radius_rad / 2.0) - chord) / max(fwidth(chord), 1e-6);
        rgb = mix(rgb, dot_colour, clamp(inside + 0.5, 0.0, 1.0));
    }
    colour = vec4(rgb, 1.0);
}
