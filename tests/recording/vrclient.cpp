// A stand-in for SteamVR that Valve's loader accepts. rigs.py scripts it through a mapped file,
// and supplies each function's place in its table as a macro.
#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#define EXPORT extern "C" __declspec(dllexport)
#else
#include <fcntl.h>
#include <sys/mman.h>
#define EXPORT extern "C"
#endif
#include <GL/gl.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <thread>

constexpr int SIDE = 128, STANDING = 1, LOGGED = 8192, VSYNC_TO_PHOTONS = 2001, PRESS = 1, WORN = 2;
constexpr std::chrono::nanoseconds PERIOD(11'111'111), RUNNING_START(3'000'000);
using Clock = std::chrono::steady_clock;

struct Script {
    float pose[12], predicted[12];
    int32_t result, valid, connected, trigger, init_error, wait_error, submit_error;
    int32_t worn;  // 1 or 0, or -1 without a proximity sensor
    float to_light_s;
    int32_t events[64], events_sent, events_read, frames, quit_acknowledged;
    uint8_t eyes[2][SIDE * SIDE * 4];
    double submitted_s[LOGGED];      // of each frame, on the monotonic clock
    uint8_t centres[LOGGED][2][4];   // the pixel in the middle of each eye
};
struct Matrix { float m[12]; };
struct Pose { Matrix matrix; float velocity[6]; int32_t result; bool valid, connected; };
struct Texture { uintptr_t id; int32_t api, colour_space; };
struct Digital { bool active; uint64_t origin; bool state, changed; float time; };

static Script* script;
static bool has_manifest, submitted[2], held, was_held;
static int space;

static void* map_script() {
#ifdef _WIN32
    HANDLE file = CreateFileW(_wgetenv(L"STAND_IN_SCRIPT"), GENERIC_READ | GENERIC_WRITE,
                              FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING, 0, nullptr);
    HANDLE mapping = CreateFileMappingW(file, nullptr, PAGE_READWRITE, 0, 0, nullptr);
    return MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, 0);
#else
    int file = open(getenv("STAND_IN_SCRIPT"), O_RDWR);
    return mmap(nullptr, sizeof(Script), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
#endif
}

static void fill(Pose* pose, const float* matrix, int origin) {
    memcpy(pose->matrix.m, matrix, sizeof(Matrix));
    pose->result = script->result;
    pose->valid = script->valid && origin == STANDING;
    pose->connected = script->connected;
}

static void target_size(uint32_t* width, uint32_t* height) { *width = *height = SIDE; }
static void projection(int eye, float* left, float* right, float* top, float* bottom) {
    *left = eye ? -1.24f : -1.39f, *right = eye ? 1.39f : 1.24f;
    *top = -1.6f, *bottom = 1.2f;  // Swapped, as in SteamVR; uneven, so that a mix-up shows.
}
static Matrix eye_to_head(int eye) { return {{1, 0, 0, eye ? .03f : -.03f, 0, 1, 0, 0, 0, 0, 1, 0}}; }
static void measure(int origin, float, Pose* poses, uint32_t) { fill(poses, script->pose, origin); }
static float number(uint32_t, int property, int32_t* error) {
    return *error = 0, property == VSYNC_TO_PHOTONS ? script->to_light_s : 90;
}
static uint32_t text(uint32_t, int, char* value, uint32_t size, int32_t* error) {
    if (size >= 9) strcpy(value, "Stand-in");
    return *error = 0, 9;
}
static bool poll(uint32_t* event, uint32_t) {
    if (!has_manifest) abort();
    if (script->events_read == script->events_sent) return false;
    event[0] = script->events[script->events_read++ % 64], event[1] = 0;
    return true;
}
static void acknowledge() { script->quit_acknowledged = 1; }

static void set_space(int origin) { space = origin; }
static auto until_next_frame() { return PERIOD - Clock::now().time_since_epoch() % PERIOD; }
static float remaining() { return std::chrono::duration<float>(until_next_frame() + RUNNING_START).count(); }
static int wait(Pose* poses, uint32_t, Pose*, uint32_t) {
    std::this_thread::sleep_for(until_next_frame());
    submitted[0] = submitted[1] = false;
    fill(poses, script->predicted, space);
    return script->wait_error;
}
static int take(int eye, Texture* texture, void*, int) {
    if (submitted[eye]) return 108;
    if (texture->api != 1 || texture->colour_space != 1) return 102;
    if (script->submit_error) return script->submit_error;
    submitted[eye] = true;
    glBindTexture(GL_TEXTURE_2D, texture->id);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, script->eyes[eye]);
    glEnable(0);  // SteamVR leaves GL errors behind.
    int place = script->frames % LOGGED;
    memcpy(script->centres[place][eye], script->eyes[eye] + 4 * (SIDE / 2 * SIDE + SIDE / 2), 4);
    script->submitted_s[place] = std::chrono::duration<double>(Clock::now().time_since_epoch()).count();
    script->frames += eye;
    return 0;
}

static int manifest(const char* utf8) {
    auto path = std::filesystem::u8path(utf8);
    return (has_manifest = path.is_absolute() && std::filesystem::exists(path)) ? 0 : 4;
}
static int handle(const char* name, uint64_t* found) { return *found = strstr(name, "worn") ? WORN : PRESS, 0; }
static int update(void*, uint32_t, uint32_t) { return was_held = held, held = script->trigger, 0; }
static int digital(uint64_t action, Digital* data, uint32_t size, uint64_t) {
    *data = {true, 0, held, held != was_held, 0};
    if (action == WORN) *data = {script->worn >= 0, 0, script->worn > 0, false, 0};
    return size == sizeof(Digital) ? 0 : 4;
}

struct Core {
    virtual int Init(int, const char*) {
        script = (Script*)map_script();
        return script->init_error;
    }
    virtual void Cleanup() {}
    virtual int IsInterfaceVersionValid(const char*) { return 0; }
    virtual void* GetGenericInterface(const char* name, int* error) {
        static void *system[256], *compositor[256], *input[256];
        system[getRecommendedRenderTargetSize] = (void*)target_size;
        system[getProjectionRaw] = (void*)projection;
        system[getEyeToHeadTransform] = (void*)eye_to_head;
        system[getDeviceToAbsoluteTrackingPose] = (void*)measure;
        system[getFloatTrackedDeviceProperty] = (void*)number;
        system[getStringTrackedDeviceProperty] = (void*)text;
        system[pollNextEvent] = (void*)poll;
        system[acknowledgeQuit_Exiting] = (void*)acknowledge;
        compositor[setTrackingSpace] = (void*)set_space;
        compositor[waitGetPoses] = (void*)wait;
        compositor[getFrameTimeRemaining] = (void*)remaining;
        compositor[submit] = (void*)take;
        input[setActionManifestPath] = (void*)manifest;
        input[getActionSetHandle] = input[getActionHandle] = (void*)handle;
        input[updateActionState] = (void*)update;
        input[getDigitalActionData] = (void*)digital;
        if (error) *error = 0;
        if (strstr(name, "FnTable:IVRSystem_")) return system;
        if (strstr(name, "FnTable:IVRCompositor_")) return compositor;
        if (strstr(name, "FnTable:IVRInput_")) return input;
        if (error) *error = 105;
        return nullptr;
    }
    virtual bool BIsHmdPresent() { return true; }
    virtual const char* GetEnglishStringForHmdError(int) { return ""; }
    virtual const char* GetIDForVRInitError(int) { return ""; }
};

EXPORT void* VRClientCoreFactory(const char*, int* error) {
    static Core core;
    return *error = 0, &core;
}
