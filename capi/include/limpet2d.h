// Limpet2D for C and C++. See docs/c.md.
//
// - Start each struct that has a `size` with its `_init` function, then change what you need.
// - A call that fails changes nothing in the world. `l2d_error_message` says why it failed.
// - A call that lists things writes up to `capacity` of them to `out`, and how many there are to
//   `count`. A null `out` with a `capacity` of 0 asks only for the count.
// - A world is used by one thread at a time. Worlds share nothing.
// - Units are metres, kilograms, seconds and radians, with y up.

#ifndef LIMPET2D_H
#define LIMPET2D_H

// Generated. To update: LIMPET2D_REWRITE_HEADER=1 cargo test -p limpet2d-capi --test header

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// What a renderer last saw of one shape's region. Start with a null pointer to one.
typedef struct L2dMesh L2dMesh;

// A copy of a world. It can be restored any number of times, into any world.
typedef struct L2dSnapshot L2dSnapshot;

// A simulation with its entities.
typedef struct L2dWorld L2dWorld;

// How a call went. After any status but `L2D_OK`, `l2d_error_message` says why.
typedef int32_t L2dStatus;

// What moves a body.
typedef uint32_t L2dBodyKind;

// A point or a vector.
typedef struct L2dVec2 {
  // Rightwards.
  float x;
  // Upwards.
  float y;
} L2dVec2;

// A rigid body, without its pose and shapes.
typedef struct L2dBody {
  // Set by `l2d_body_init`.
  size_t size;
  // What moves it. Dynamic by default.
  L2dBodyKind kind;
  // Of its centre of mass, in m/s.
  struct L2dVec2 velocity;
  // Radians a second, counter-clockwise.
  float spin;
  // The rate at which velocity decays, per second.
  float linear_damping;
  // The rate at which spin decays, per second.
  float angular_damping;
  // Multiplies gravity.
  float gravity_scale;
  // Mines of the same team ignore it. 0 is no team.
  uint32_t team;
  // Read only: kilograms as of the last step, or 0 unless it is dynamic.
  float mass;
  // Keeps it from turning.
  bool lock_rotation;
  // Read only: whether it was being moved at the end of the last step.
  bool awake;
} L2dBody;

// Where an entity is.
typedef struct L2dPose {
  // Its origin.
  struct L2dVec2 position;
  // Radians, counter-clockwise.
  float angle;
} L2dPose;

// The outline of a shape.
typedef uint32_t L2dShapeKind;

// One outline of a body, with its material.
typedef struct L2dShape {
  // Set by `l2d_shape_init`.
  size_t size;
  // Of a polygon or chain. They are copied.
  const struct L2dVec2 *points;
  // How many `points` there are.
  size_t point_count;
  // Says which of the fields are its outline. A circle by default.
  L2dShapeKind kind;
  // Of a circle or capsule. 0.5 by default.
  float radius;
  // Of a rectangle. (1, 1) by default.
  struct L2dVec2 extent;
  // One end of a capsule or segment.
  struct L2dVec2 a;
  // The other.
  struct L2dVec2 b;
  // Where it sits on the body.
  struct L2dVec2 offset;
  // How it is turned on the body, in radians.
  float angle;
  // Grows the outline by this much on every side.
  float rounding;
  // Kilograms per square metre. 1 by default.
  float density;
  // A pair's friction is the geometric mean of the two. 0.6 by default.
  float friction;
  // From 0 to 1. A pair's restitution is the larger of the two.
  float restitution;
  // Unless this is zero, it is solid only to what arrives from this side.
  struct L2dVec2 one_way;
  // The layers that it is on, one to a bit. 1 by default.
  uint32_t layers;
  // The layers that it meets. All by default.
  uint32_t mask;
  // Reports what enters and leaves, and stops nothing.
  bool sensor;
  // A number of yours, which events and queries give back.
  uint32_t tag;
  // m/s at which its surface runs clockwise, as a belt does.
  float surface_speed;
  // Resists a round shape's rolling by at most this times the normal force times its radius.
  float rolling_resistance;
  // Of a sensor's field: added to gravity, in the world's axes.
  struct L2dVec2 field_acceleration;
  // Of its field: the rate, per second, at which velocity is drawn towards `field_flow`.
  float field_drag;
  // Of its field: the velocity of the air or water.
  struct L2dVec2 field_flow;
  // Of its field: kilograms per square metre. It buoys bodies.
  float field_density;
  // Craters and `l2d_carve` take area from it.
  bool destructible;
  // Of a region: how many of the `points` each of its outlines has. They are copied.
  const size_t *outline_sizes;
  // How many outlines there are.
  size_t outline_count;
  // Of a mask: a byte for each pixel, row by row from the top. It is not kept.
  const uint8_t *alpha;
} L2dShape;

// A body, projectile, mine, rope, joint or emitter of one world. The low 32 bits are a small
// index, which is reused; the high 32 bits tell the uses apart.
typedef uint64_t L2dEntity;

// A point on one of a body's shapes.
typedef struct L2dShapePoint {
  // The body, or `L2D_NO_ENTITY` if there is no such point.
  L2dEntity entity;
  // The shape's place among the body's. 0 on a stuck mine.
  uint32_t index;
  // The shape's `tag`.
  uint32_t tag;
  // In the body's own frame, as that stood at the moment. On a stuck mine it is in the host's.
  struct L2dVec2 local;
} L2dShapePoint;

// A place at which a body touches another. It never grows.
typedef struct L2dContact {
  // Where on the body that was asked about.
  struct L2dShapePoint own;
  // Where on the other.
  struct L2dShapePoint other;
  // In the world.
  struct L2dVec2 point;
  // Out of the other, so that of the ground points up.
  struct L2dVec2 normal;
  // Along the normal in the last step that they were awake, in N s.
  float impulse;
} L2dContact;

// The ground under a character, or a wall beside it. It never grows.
typedef struct L2dSurface {
  // The body, or `L2D_NO_ENTITY` if there is no such surface.
  L2dEntity body;
  // Where they touch.
  struct L2dVec2 point;
  // Out of the surface.
  struct L2dVec2 normal;
  // Of the surface at that point, with a belt's.
  struct L2dVec2 velocity;
  // The shape's `tag`.
  uint32_t tag;
  // Whether the shape is one-way.
  bool one_way;
} L2dSurface;

// Makes a dynamic body stay upright and walk.
typedef struct L2dCharacter {
  // Set by `l2d_character_init`.
  size_t size;
  // The speed that it wants along the ground and relative to it. Positive is to its right.
  float walk;
  // The steepest ground, in radians. 0.8 by default.
  float max_slope;
  // It climbs steps, and keeps its feet over drops, of up to this. 0.3 by default.
  float step_height;
  // On the ground. 60 by default.
  float acceleration;
  // In the air. 15 by default.
  float air_acceleration;
  // For how long it can still jump after it has walked off an edge. 0.1 by default.
  float coyote_time;
  // For how long a jump waits for it to land. 0.1 by default.
  float jump_buffer;
  // Unless this is zero, which way is up. By default that is against its gravity.
  struct L2dVec2 up;
  // Read only: what it stands on.
  struct L2dSurface ground;
  // Read only: what is too steep to stand on, to its left and to its right.
  struct L2dSurface walls[2];
} L2dCharacter;

// One shape of a body: everything within `radius` of `points`, and inside them if it is `closed`.
typedef struct L2dDrawnShape {
  // Its size in this library. It may grow.
  size_t size;
  // The body.
  L2dEntity entity;
  // In the world: one for a circle, two for a capsule or segment, more for the rest.
  const struct L2dVec2 *points;
  // How many there are.
  size_t point_count;
  // Where the body is drawn.
  struct L2dPose pose;
  // How far the surface lies outside the points.
  float radius;
  // The shape's `tag`.
  uint32_t tag;
  // Whether the points are a polygon, which may be concave, and not a line.
  bool closed;
  // Whether it is a sensor.
  bool sensor;
  // Whether the body is awake.
  bool awake;
  // Whether it is left out of the simulation, for a bad value.
  bool set_aside;
} L2dDrawnShape;

// How far a mine has got.
typedef uint32_t L2dMinePhase;

// A renderer. Any function may be null. What they are pointed to lasts only for the call, and they may
// not use the world.
typedef struct L2dDraw {
  // Set by `l2d_draw_init`.
  size_t size;
  // Given to each function.
  void *user;
  // A shape of a body. A region comes as convex polygons.
  void (*shape)(void *user, const struct L2dDrawnShape *shape);
  // A joint, with its two anchors.
  void (*joint)(void *user, L2dEntity entity, struct L2dVec2 a, struct L2dVec2 b);
  // A rope's whole path.
  void (*rope)(void *user, L2dEntity entity, const struct L2dVec2 *points, size_t count);
  // Then each stretch of that: a span, with any arc before it, and its tension in newtons.
  void (*rope_span)(void *user,
                    L2dEntity entity,
                    const struct L2dVec2 *points,
                    size_t count,
                    float tension);
  // A mine. `radius` is that of its projectile, or 0 if it has none.
  void (*mine)(void *user,
               L2dEntity entity,
               struct L2dVec2 position,
               float radius,
               L2dMinePhase phase);
  // A projectile that is not a mine, with how far it went in the last step.
  void (*projectile)(void *user,
                     L2dEntity entity,
                     struct L2dVec2 position,
                     float radius,
                     struct L2dVec2 travel);
  // A corner that a rope bends round.
  void (*pivot)(void *user, struct L2dVec2 point);
  // Where awake bodies touch.
  void (*contact)(void *user, struct L2dVec2 point, struct L2dVec2 normal);
  // A box of the broad phase.
  void (*bounds)(void *user, struct L2dVec2 min, struct L2dVec2 max);
  // Draws between the last two steps, for `l2d_advance`.
  bool interpolate;
  // Lets slack ropes hang in curves.
  bool sag;
} L2dDraw;

// Where a rope, joint or emitter is fastened.
typedef struct L2dAnchor {
  // What it is fastened to, or `L2D_NO_ENTITY` for the world.
  L2dEntity entity;
  // The point, local to `entity` if there is one.
  struct L2dVec2 point;
} L2dAnchor;

// Fires projectiles or mines at a steady rate, from a point or a body.
typedef struct L2dEmitter {
  // Set by `l2d_emitter_init`.
  size_t size;
  // Where shots start.
  struct L2dAnchor muzzle;
  // Picks the sequence of angles and speeds.
  uint64_t seed;
  // It stops once it has fired this many. `UINT64_MAX` by default.
  uint64_t count;
  // Read only: how many it has fired.
  uint64_t fired;
  // The middle of the fan of shots, in radians from the x axis of the body or the world.
  float angle;
  // The whole width of the fan, in radians.
  float spread;
  // The lowest speed of a shot, in m/s.
  float min_speed;
  // The highest.
  float max_speed;
  // How many times a second it fires, for up to a million shots. 0, the default, holds fire.
  float rate;
  // How many shots it fires at a time, up to 65536. 1 by default.
  uint64_t pellets;
  // Radians that the fan turns by after each firing.
  float turn;
  // How many times it fires before each `pause`. 1 by default.
  uint32_t burst;
  // Seconds that it waits after each burst, on top of the usual interval.
  float pause;
  // Spaces the pellets evenly across the fan. Over a full turn, that makes a ring.
  bool even;
} L2dEmitter;

// What a projectile does when it hits a solid shape.
typedef uint32_t L2dOnHit;

// A disc that is swept along its whole path, so that it never tunnels.
typedef struct L2dProjectile {
  // Set by `l2d_projectile_init`.
  size_t size;
  // A body that it never hits, or `L2D_NO_ENTITY`.
  L2dEntity owner;
  // Read only: the body that it is stuck to. For a mine, see `L2dMine`.
  L2dEntity host;
  // m/s.
  struct L2dVec2 velocity;
  // 0 makes it a ray.
  float radius;
  // Kilograms.
  float mass;
  // Multiplies gravity.
  float gravity_scale;
  // Quadratic drag, per metre.
  float drag;
  // Seconds left until it is removed. Infinite by default.
  float lifetime;
  // The layers that it is on, one to a bit. 1 by default.
  uint32_t layers;
  // The layers that it meets. All by default.
  uint32_t mask;
  // What it does at a hit. A mine always sticks.
  L2dOnHit on_hit;
  // For a ricochet, from 0 to 1. 1 by default.
  float restitution;
  // For piercing, from 0 to 1. 1 by default.
  float retain;
  // It is removed at this hit. `UINT32_MAX`, the default, is no limit.
  uint32_t max_hits;
  // Read only: how many hits it has made.
  uint32_t hits;
  // Two projectiles that both set this destroy each other when they meet.
  bool intercept;
} L2dProjectile;

// A sticky proximity mine. Its entity is removed when it blows up.
typedef struct L2dMine {
  // Set by `l2d_mine_init`.
  size_t size;
  // A body that it neither sticks to nor is triggered by, or `L2D_NO_ENTITY`.
  L2dEntity owner;
  // Read only: the body that it is stuck to.
  L2dEntity host;
  // It ignores bodies of this team, unless that is 0.
  uint32_t team;
  // Seconds from sticking to being armed. 0.5 by default.
  float arm_delay;
  // It triggers when a target's surface comes this near. 1.2 by default.
  float trigger_radius;
  // The layers that targets are on. All by default.
  uint32_t trigger_mask;
  // Seconds from trigger to blast.
  float fuse;
  // How far the blast reaches. 1.8 by default.
  float blast_radius;
  // What the blast gives a body at no distance, in N s. 1.33 by default.
  float blast_impulse;
  // Read only: how far it has got.
  L2dMinePhase phase;
  // Bodies and projectiles collide with it once it is stuck.
  bool solid;
  // Static shapes block its trigger and its blast.
  bool occlusion;
  // Another blast that reaches its centre sets it off.
  bool chain;
  // A projectile's hit sets it off.
  bool shootable;
} L2dMine;

// A kind of entity. A mine is also a body or a projectile, if it flies as one.
typedef uint32_t L2dEntityKind;

// What happened. Fields that a kind does not name are zero. Skip kinds that you do not know.
typedef uint32_t L2dEventKind;

// Why a projectile was spent, or a joint or rope broke.
typedef uint32_t L2dCause;

// Something that happened. Its entities may have been removed since.
typedef struct L2dEvent {
  // Says what the other fields mean.
  L2dEventKind kind;
  // Why.
  L2dCause cause;
  // What acted.
  L2dEntity entity;
  // What it acted on.
  L2dEntity other;
  // Simulated seconds since the start.
  double time;
  // UTF-8 that lasts until the next `l2d_events` on this world, or null.
  const char *message;
  // Where, in the world.
  struct L2dVec2 point;
  // Out of the surface that was hit, or from `entity` towards `other` in a contact.
  struct L2dVec2 normal;
  // What `other` was given, in N s.
  struct L2dVec2 impulse;
  // See the kind.
  float value;
  // Where on a shape of `entity`.
  struct L2dShapePoint on_entity;
  // Where on a shape of `other`.
  struct L2dShapePoint on_other;
} L2dEvent;

// What a joint leaves free, and so what its limits, motor and spring act on.
typedef uint32_t L2dJointKind;

// Ties two bodies together, or one to the world. It breaks when either is removed.
typedef struct L2dJoint {
  // Set by `l2d_joint_init`.
  size_t size;
  // One side.
  struct L2dAnchor a;
  // The other.
  struct L2dAnchor b;
  // What it leaves free. A weld by default.
  L2dJointKind kind;
  // The direction of a slide, local to `a`. (1, 0) by default.
  struct L2dVec2 axis;
  // The angle of `b` less that of `a`, at rest.
  float rest_angle;
  // The length of a distance joint at rest.
  float length;
  // The lowest angle, slide or length.
  float lower;
  // The highest.
  float upper;
  // rad/s or m/s of `b` relative to `a`.
  float motor_speed;
  // The most that the motor exerts, in N m or N.
  float motor_max_force;
  // The spring's natural frequency.
  float spring_hz;
  // Its damping ratio.
  float spring_damping;
  // The most that a drag joint pulls, in newtons. Infinite by default.
  float max_force;
  // It breaks under a greater force than this, in newtons. Infinite by default.
  float break_force;
  // Read only: the mean force over the last step, in newtons.
  float force;
  // Whether `rest_angle` counts. If not, it becomes the angle as placed.
  bool has_rest_angle;
  // Whether `length` counts. If not, it becomes the length as placed.
  bool has_length;
  // Whether `lower` and `upper` count.
  bool has_limits;
  // Whether the motor's fields count.
  bool has_motor;
  // Whether the spring's fields count.
  bool has_spring;
  // Whether the two bodies still collide.
  bool collide;
  // It breaks under a greater torque than this, in N m. Infinite by default.
  float break_torque;
} L2dJoint;

// The extras of a projectile or a mine, or of each that an emitter fires. By default there are none.
typedef struct L2dOrdnance {
  // Set by `l2d_ordnance_init`.
  size_t size;
  // Added to a projectile's gravity.
  struct L2dVec2 acceleration;
  // For a ricochet.
  float friction;
  // Unless this is 0, a projectile blows up where it is spent, and reaches this far.
  float blast_radius;
  // What that gives a body at no distance, in N s.
  float blast_impulse;
  // Seconds left until a mine goes off by itself. Infinite by default.
  float timer;
  // Unless this is 0, the blast takes a disc of this radius from every destructible shape.
  float crater;
  // Static shapes block the projectile's blast.
  bool blast_occlusion;
  // The timer does not count while the mine flies.
  bool timer_waits_to_stick;
} L2dOrdnance;

// Which shapes a query sees. A null filter sees every solid one.
typedef struct L2dQueryFilter {
  // Set by `l2d_filter_init`.
  size_t size;
  // A body that it does not see, or `L2D_NO_ENTITY`.
  L2dEntity exclude;
  // The layers that it sees. All by default.
  uint32_t mask;
  // Sees only bodies of this kind.
  L2dBodyKind kind;
  // Whether `kind` counts.
  bool has_kind;
  // Whether it sees sensors too.
  bool sensors;
  // Unless it is null, only the shapes that this passes are seen. It is given the middle of a piece of
  // one, in no fixed order, and may not use the world.
  bool (*predicate)(void *user, struct L2dShapePoint shape);
  // Given to `predicate`.
  void *user;
  // Whether it sees a one-way shape only from outside, on its solid side.
  bool one_way;
  // Sees the bodies as the last step left them, which needs no pass over them.
  bool stepped;
} L2dQueryFilter;

// A point on a body's surface that a query found. It never grows.
typedef struct L2dQueryHit {
  // The body, or `L2D_NO_ENTITY` if nothing was found.
  L2dEntity entity;
  // On its surface. A ray that starts inside a body hits it where it starts.
  struct L2dVec2 point;
  // Out of the surface.
  struct L2dVec2 normal;
  // How far the ray or shape went, or how far the surface is: negative inside.
  float distance;
} L2dQueryHit;

// A massless rope that bends round solid shapes. An end on a projectile makes a grappling hook.
typedef struct L2dRope {
  // Set by `l2d_rope_init`.
  size_t size;
  // One end.
  struct L2dAnchor from;
  // The other.
  struct L2dAnchor to;
  // How long it may be.
  float length;
  // Paying out stops at this length. Infinite by default.
  float max_length;
  // The rate at which `length` changes, in m/s. Negative winds in.
  float reel;
  // Winding in stalls at this tension, in newtons.
  float reel_force;
  // It breaks at a greater tension than this, in newtons. Infinite by default.
  float break_force;
  // The layers that it bends round. All by default.
  uint32_t mask;
  // Read only: its mean tension over the last step, in newtons.
  float tension;
  // Whether `length` counts. If not, it becomes the length of the tight path.
  bool has_length;
  // Whether `reel_force` counts. If not, ten times the weight on the rope does.
  bool has_reel_force;
  // Its tension may differ across a bend of t radians by up to exp(friction * t). 0 by default.
  float friction;
  // Its tension for each metre that it is stretched, in N/m. Infinite by default.
  float stiffness;
  // The damping ratio of that stretch. 0 by default.
  float damping;
  // Whether a projectile that crosses it cuts it.
  bool shootable;
  // Whether it bends round the bodies at its ends too.
  bool wraps_ends;
} L2dRope;

// How a world steps.
typedef struct L2dSettings {
  // Set by `l2d_settings_init`.
  size_t size;
  // Length units per second squared. (0, -9.81) by default.
  struct L2dVec2 gravity;
  // Steps per simulated second. 60 by default.
  float hz;
  // Solver passes per step. 4 by default.
  uint32_t substeps;
  // How many of your units make a metre. It scales tolerances, but not `gravity`.
  float length_unit;
  // A faster dynamic body is slowed to this. Infinite by default.
  float max_speed;
  // Whether still bodies stop being simulated. On by default.
  bool sleep;
} L2dSettings;

// A point of the step at which a system can run.
typedef uint32_t L2dStage;

// A system. It must use the `world` that it is given, not your own pointer, and not keep that. Calls that
// step, restore or set up the world return `L2D_BUSY`.
typedef void (*L2dSystem)(struct L2dWorld *world, void *user);

// One system's share of a step. It never grows.
typedef struct L2dSystemTime {
  // UTF-8, ending in a zero.
  char name[32];
  // How long it took.
  double seconds;
  // How many things it worked on.
  size_t items;
} L2dSystemTime;

// One square's share of a region, in its shape's frame. It lasts only for the call, and never grows.
typedef struct L2dChunk {
  // To keep its mesh under.
  uint64_t id;
  // Three points for each triangle. There are none if the chunk has gone.
  const struct L2dVec2 *triangles;
  // How many triangles there are.
  size_t triangle_count;
  // Two points for each edge of the region's outline, with the solid on the left.
  const struct L2dVec2 *edges;
  // How many edges there are.
  size_t edge_count;
} L2dChunk;

// Gravity, forces, contacts, joints and ropes.
#define L2D_BODY_DYNAMIC 0

// Nothing: it is scenery.
#define L2D_BODY_STATIC 1

// Only its own velocity and spin.
#define L2D_BODY_KINEMATIC 2

// Rigid bodies.
#define L2D_KIND_BODY 0

// Projectiles.
#define L2D_KIND_PROJECTILE 1

// Mines.
#define L2D_KIND_MINE 2

// Ropes.
#define L2D_KIND_ROPE 3

// Joints.
#define L2D_KIND_JOINT 4

// Emitters.
#define L2D_KIND_EMITTER 5

// The projectile `entity` struck `other` at `point`, `on_other` and `time`, with `normal` and `impulse`.
#define L2D_EVENT_HIT 1

// The projectiles `entity` and `other` met at `point` and `time`.
#define L2D_EVENT_INTERCEPT 2

// The projectile `entity` was removed at `point`, for `cause`.
#define L2D_EVENT_SPENT 3

// The emitter `entity` spawned `other`.
#define L2D_EVENT_FIRED 4

// The mine `entity`, at `point`, stuck to `other` at `on_other`.
#define L2D_EVENT_MINE_STUCK 5

// The mine `entity`, at `point`, left `other`.
#define L2D_EVENT_MINE_RELEASED 6

// The mine `entity`, at `point`, was armed.
#define L2D_EVENT_MINE_ARMED 7

// The mine `entity`, at `point`, was triggered by `other`.
#define L2D_EVENT_MINE_TRIGGERED 8

// The mine `entity` blew up at `point`.
#define L2D_EVENT_MINE_DETONATED 9

// A blast of the radius `value` went off at `point`. `entity` is its mine or projectile, if any.
#define L2D_EVENT_EXPLOSION 10

// A blast from `entity` gave `other` `impulse` at `point` and `on_other`. `value` falls from 1 to 0 with range.
#define L2D_EVENT_BLAST_HIT 11

// The rope `entity` bent round `other` at `point`.
#define L2D_EVENT_ROPE_WRAPPED 12

// The rope `entity` left `other` at `point`.
#define L2D_EVENT_ROPE_UNWRAPPED 13

// The rope `entity` was laid through `other` at `point`.
#define L2D_EVENT_ROPE_CROSSED 14

// The joint or rope `entity` broke, for `cause`.
#define L2D_EVENT_BROKE 15

// `entity` touched `other` at `point`, and gave it `impulse`, of size `value`, along `normal`.
// Contacts fill `on_entity` and `on_other` too.
#define L2D_EVENT_CONTACT_BEGAN 16

// `entity` ceased to touch `other`, last at `point` with `normal`.
#define L2D_EVENT_CONTACT_ENDED 17

// `other` entered the sensor `entity`, at `on_entity`.
#define L2D_EVENT_SENSOR_ENTERED 18

// `other` left the sensor `entity`, at `on_entity`.
#define L2D_EVENT_SENSOR_LEFT 19

// The body `entity` was slowed to `max_speed`.
#define L2D_EVENT_SPEED_LIMITED 20

// `entity` cannot be simulated, and was set aside. `message` says why.
#define L2D_EVENT_FAULT 21

// `other` ran over an end of the rope `entity` at `point`.
#define L2D_EVENT_ROPE_OVERRUN 22

// Craters or cuts took the area `value` from the body `entity`.
#define L2D_EVENT_CARVED 23

// A cut parted the new body `other` from `entity`.
#define L2D_EVENT_SPLIT 24

// The event has no cause, or none of these.
#define L2D_CAUSE_NONE 0

// A hit destroyed the projectile, or was its last.
#define L2D_CAUSE_HIT 1

// Its lifetime ran out.
#define L2D_CAUSE_EXPIRED 2

// It met another projectile.
#define L2D_CAUSE_INTERCEPTED 3

// Bodies closed on it.
#define L2D_CAUSE_CRUSHED 4

// The joint or rope carried more than its break force.
#define L2D_CAUSE_OVERLOADED 5

// `l2d_rope_cut` was called.
#define L2D_CAUSE_CUT 6

// An entity at one of its ends was removed.
#define L2D_CAUSE_END_REMOVED 7

// The rope would have bent at more than 4096 corners.
#define L2D_CAUSE_TOO_MANY_PIVOTS 8

// A projectile crossed the rope, which is shootable.
#define L2D_CAUSE_SHOT 9

// Nothing is free.
#define L2D_JOINT_WELD 0

// `b` turns about the anchor.
#define L2D_JOINT_REVOLUTE 1

// `b` slides along the axis.
#define L2D_JOINT_PRISMATIC 2

// `b` slides and turns. Limits and spring act on the slide, and the motor on the turn.
#define L2D_JOINT_WHEEL 3

// A rod between the anchors. Limits or a spring free its length.
#define L2D_JOINT_DISTANCE 4

// A spring of at most `max_force` that draws `b` to `a`, as a mouse does.
#define L2D_JOINT_DRAG 5

// It has not stuck to anything.
#define L2D_MINE_FLYING 0

// It waits out its arming delay.
#define L2D_MINE_STUCK 1

// It watches for a target.
#define L2D_MINE_ARMED 2

// Its fuse burns.
#define L2D_MINE_TRIGGERED 3

// Gives its momentum to the body, and is removed.
#define L2D_ON_HIT_DESTROY 0

// Gives its momentum to the body, and rides on it.
#define L2D_ON_HIT_STICK 1

// Bounces with `restitution`.
#define L2D_ON_HIT_RICOCHET 2

// Passes through, and keeps the share `retain` of its speed.
#define L2D_ON_HIT_PIERCE 3

// A disc of `radius`.
#define L2D_SHAPE_CIRCLE 0

// A rectangle whose full width and height are `extent`.
#define L2D_SHAPE_RECT 1

// Everything within `radius` of the line from `a` to `b`.
#define L2D_SHAPE_CAPSULE 2

// Up to 1024 `points`, convex or not, in either winding.
#define L2D_SHAPE_POLYGON 3

// The line from `a` to `b`.
#define L2D_SHAPE_SEGMENT 4

// Segments from each of `points` to the next.
#define L2D_SHAPE_CHAIN 5

// What lies inside an odd number of outlines of any size, whose `points` follow each other.
#define L2D_SHAPE_REGION 6

// The pixels of `alpha` that are 128 or more. `extent` is its columns and rows, each `radius` wide, and its top
// left corner is the origin.
#define L2D_SHAPE_MASK 7

// It worked.
#define L2D_OK 0

// A pointer or entity that is needed was null.
#define L2D_NULL 1

// The entity is not in this world, or no longer is.
#define L2D_STALE 2

// The entity is of another kind, such as a rope where a body is needed.
#define L2D_WRONG_KIND 3

// A value cannot be simulated.
#define L2D_INVALID 4

// A struct's size is unknown: it was not initialised, or the header is newer than the library.
#define L2D_BAD_SIZE 5

// The buffer holds only the start of the list. The count says how much room is needed.
#define L2D_TOO_SMALL 6

// The bytes are not a snapshot, or are truncated, corrupt or from a newer version.
#define L2D_BAD_SNAPSHOT 7

// The operating system refused something, such as a thread.
#define L2D_SYSTEM 8

// A fault in Limpet2D was caught. The world can now only be freed.
#define L2D_PANIC 9

// The call cannot be made from inside a system or another callback.
#define L2D_BUSY 10

// Before anything is read: the place to apply forces and input. There are no events yet.
#define L2D_STAGE_START 0

// Events are ready, and what was spent, blown up or broken is still there.
#define L2D_STAGE_BEFORE_CLEANUP 1

// After everything else.
#define L2D_STAGE_END 2

// No entity.
#define L2D_NO_ENTITY 0

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Fills in the defaults: a dynamic body at rest. `size` is `sizeof *body`.
L2dStatus l2d_body_init(struct L2dBody *body, size_t size);

// Adds a body made of one or more shapes. `out` may be null.
L2dStatus l2d_body_add(struct L2dWorld *world,
                       struct L2dPose pose,
                       const struct L2dBody *body,
                       const struct L2dShape *shapes,
                       size_t shape_count,
                       L2dEntity *out);

// Reads a body into `out`, which must have been initialised.
L2dStatus l2d_body_get(struct L2dWorld *world, L2dEntity entity, struct L2dBody *out);

// Changes a body.
L2dStatus l2d_body_set(struct L2dWorld *world, L2dEntity entity, const struct L2dBody *body);

// Replaces a body's shapes.
L2dStatus l2d_body_set_shapes(struct L2dWorld *world,
                              L2dEntity entity,
                              const struct L2dShape *shapes,
                              size_t shape_count);

// Pushes the world point `point` through the next step, in newtons. Null is the centre of mass.
L2dStatus l2d_body_apply_force(struct L2dWorld *world,
                               L2dEntity entity,
                               struct L2dVec2 force,
                               const struct L2dVec2 *point);

// Strikes the world point `point` at the next step, in N s. Null is the centre of mass.
L2dStatus l2d_body_apply_impulse(struct L2dWorld *world,
                                 L2dEntity entity,
                                 struct L2dVec2 impulse,
                                 const struct L2dVec2 *point);

// Twists a body through the next step, in N m.
L2dStatus l2d_body_apply_torque(struct L2dWorld *world, L2dEntity entity, float torque);

// Twists a body at the start of the next step, in N m s.
L2dStatus l2d_body_apply_angular_impulse(struct L2dWorld *world, L2dEntity entity, float impulse);

// Wakes a body, and its island, at the next step.
L2dStatus l2d_body_wake(struct L2dWorld *world, L2dEntity entity);

// Lists the bodies and flying projectiles that are inside a body's sensor shapes.
L2dStatus l2d_sensor_contents(struct L2dWorld *world,
                              L2dEntity entity,
                              L2dEntity *out,
                              size_t capacity,
                              size_t *count);

// Lists where a body touches others, asleep or not.
L2dStatus l2d_body_contacts(struct L2dWorld *world,
                            L2dEntity entity,
                            struct L2dContact *out,
                            size_t capacity,
                            size_t *count);

// Fills in the defaults. `size` is `sizeof *character`.
L2dStatus l2d_character_init(struct L2dCharacter *character, size_t size);

// Reads a character into `out`, which must have been initialised.
L2dStatus l2d_character_get(struct L2dWorld *world, L2dEntity entity, struct L2dCharacter *out);

// Makes a body a character, or changes one. With null, it is a plain body again.
L2dStatus l2d_character_set(struct L2dWorld *world,
                            L2dEntity entity,
                            const struct L2dCharacter *character);

// Has a character leave the ground at this upward speed, if it stands or lands within its `jump_buffer`.
L2dStatus l2d_character_jump(struct L2dWorld *world,
                             L2dEntity entity,
                             float speed);

// Has a character drop through what it stands on, if that is one-way.
L2dStatus l2d_character_drop_through(struct L2dWorld *world, L2dEntity entity);

// Fills in a renderer that draws nothing. `size` is `sizeof *draw`.
L2dStatus l2d_draw_init(struct L2dDraw *draw, size_t size);

// Calls the renderer's functions, in the order of its fields.
L2dStatus l2d_draw(struct L2dWorld *world, const struct L2dDraw *draw);

// Fills in the defaults. `size` is `sizeof *emitter`.
L2dStatus l2d_emitter_init(struct L2dEmitter *emitter, size_t size);

// Adds an emitter of copies of `projectile`, whose velocity is ignored. They are mines unless
// `mine` is null. `out` may be null.
L2dStatus l2d_emitter_add(struct L2dWorld *world,
                          const struct L2dEmitter *emitter,
                          const struct L2dProjectile *projectile,
                          const struct L2dMine *mine,
                          L2dEntity *out);

// Reads an emitter into `out`, which must have been initialised.
L2dStatus l2d_emitter_get(struct L2dWorld *world, L2dEntity entity, struct L2dEmitter *out);

// Changes an emitter.
L2dStatus l2d_emitter_set(struct L2dWorld *world,
                          L2dEntity entity,
                          const struct L2dEmitter *emitter);

// Lists the entities of one kind.
L2dStatus l2d_entities(struct L2dWorld *world,
                       L2dEntityKind kind,
                       L2dEntity *out,
                       size_t capacity,
                       size_t *count);

// Whether the entity is in the world. False if either is null.
bool l2d_exists(const struct L2dWorld *world, L2dEntity entity);

// Removes an entity. Its joints and ropes break at the next step.
L2dStatus l2d_remove(struct L2dWorld *world, L2dEntity entity);

// Reads where a body, projectile or mine is.
L2dStatus l2d_pose_get(struct L2dWorld *world, L2dEntity entity, struct L2dPose *out);

// Teleports a body, projectile or mine.
L2dStatus l2d_pose_set(struct L2dWorld *world, L2dEntity entity, struct L2dPose pose);

// Reads the poses of `count` entities into `out`, and stops at the first that has none. With
// `interpolate` they lie between the last two steps, by the time that `l2d_advance` carried over.
L2dStatus l2d_poses(struct L2dWorld *world,
                    const L2dEntity *entities,
                    size_t count,
                    bool interpolate,
                    struct L2dPose *out);

// Lists the events of the last `l2d_step` or `l2d_advance`, grouped by mechanic. `event_size` is
// `sizeof(L2dEvent)`.
L2dStatus l2d_events(struct L2dWorld *world,
                     size_t event_size,
                     struct L2dEvent *out,
                     size_t capacity,
                     size_t *count);

// Fills in the defaults: a weld with no limits, motor or spring. `size` is `sizeof *joint`.
L2dStatus l2d_joint_init(struct L2dJoint *joint, size_t size);

// Adds a joint. `out` may be null.
L2dStatus l2d_joint_add(struct L2dWorld *world, const struct L2dJoint *joint, L2dEntity *out);

// Reads a joint into `out`, which must have been initialised.
L2dStatus l2d_joint_get(struct L2dWorld *world, L2dEntity entity, struct L2dJoint *out);

// Changes a joint.
L2dStatus l2d_joint_set(struct L2dWorld *world, L2dEntity entity, const struct L2dJoint *joint);

// Fills in the defaults. `size` is `sizeof *mine`.
L2dStatus l2d_mine_init(struct L2dMine *mine, size_t size);

// Adds a mine that flies as the projectile `casing`, or stays at `position` if that is null.
// `out` may be null.
L2dStatus l2d_mine_add(struct L2dWorld *world,
                       struct L2dVec2 position,
                       const struct L2dMine *mine,
                       const struct L2dProjectile *casing,
                       L2dEntity *out);

// Reads a mine into `out`, which must have been initialised.
L2dStatus l2d_mine_get(struct L2dWorld *world, L2dEntity entity, struct L2dMine *out);

// Changes a mine, or makes one of a body or a projectile.
L2dStatus l2d_mine_set(struct L2dWorld *world, L2dEntity entity, const struct L2dMine *mine);

// Sets a mine off in the next step, in any phase and without its fuse.
L2dStatus l2d_mine_detonate(struct L2dWorld *world, L2dEntity entity);

// Makes a mine let go of its host in the next step.
L2dStatus l2d_mine_release(struct L2dWorld *world, L2dEntity entity);

// Sets off a blast in the next step. A dynamic body at the distance d gets
// `impulse * (1 - d / radius)` N s. With `occlusion`, static shapes block it.
L2dStatus l2d_blast(struct L2dWorld *world,
                    struct L2dVec2 center,
                    float radius,
                    float impulse,
                    bool occlusion);

// Fills in the defaults. `size` is `sizeof *ordnance`.
L2dStatus l2d_ordnance_init(struct L2dOrdnance *ordnance, size_t size);

// Reads the extras of a projectile, a mine or an emitter into `out`, which must have been initialised.
L2dStatus l2d_ordnance_get(struct L2dWorld *world,
                           L2dEntity entity,
                           struct L2dOrdnance *out);

// Replaces the extras of a projectile, a mine or an emitter.
L2dStatus l2d_ordnance_set(struct L2dWorld *world,
                           L2dEntity entity,
                           const struct L2dOrdnance *ordnance);

// Fills in a bullet of 10 g with a radius of 2 cm. `size` is `sizeof *projectile`.
L2dStatus l2d_projectile_init(struct L2dProjectile *projectile, size_t size);

// Fills in a mine's casing, of 100 g with a radius of 12 cm. `size` is `sizeof *projectile`.
L2dStatus l2d_projectile_init_casing(struct L2dProjectile *projectile, size_t size);

// Fires a projectile from `position`. `out` may be null.
L2dStatus l2d_projectile_add(struct L2dWorld *world,
                             struct L2dVec2 position,
                             const struct L2dProjectile *projectile,
                             L2dEntity *out);

// Reads a projectile into `out`, which must have been initialised.
L2dStatus l2d_projectile_get(struct L2dWorld *world, L2dEntity entity, struct L2dProjectile *out);

// Changes a projectile. A new velocity frees one that is stuck.
L2dStatus l2d_projectile_set(struct L2dWorld *world,
                             L2dEntity entity,
                             const struct L2dProjectile *projectile);

// Fills in a filter that sees every solid shape. `size` is `sizeof *filter`.
L2dStatus l2d_filter_init(struct L2dQueryFilter *filter, size_t size);

// Finds the first thing on the line from `from` to `to`.
L2dStatus l2d_query_ray(struct L2dWorld *world,
                        struct L2dVec2 from,
                        struct L2dVec2 to,
                        const struct L2dQueryFilter *filter,
                        struct L2dQueryHit *out);

// Lists where the line from `from` to `to` first meets each body on it, nearest first.
L2dStatus l2d_query_ray_all(struct L2dWorld *world,
                            struct L2dVec2 from,
                            struct L2dVec2 to,
                            const struct L2dQueryFilter *filter,
                            struct L2dQueryHit *out,
                            size_t capacity,
                            size_t *count);

// Finds the first thing that `shape` touches as it moves from `start` by `travel`.
L2dStatus l2d_query_cast(struct L2dWorld *world,
                         const struct L2dShape *shape,
                         struct L2dPose start,
                         struct L2dVec2 travel,
                         const struct L2dQueryFilter *filter,
                         struct L2dQueryHit *out);

// Finds the surface that is closest to `point`, within `max_distance`, which may be infinite.
L2dStatus l2d_query_nearest(struct L2dWorld *world,
                            struct L2dVec2 point,
                            float max_distance,
                            const struct L2dQueryFilter *filter,
                            struct L2dQueryHit *out);

// Lists the bodies that `point` is inside.
L2dStatus l2d_query_point(struct L2dWorld *world,
                          struct L2dVec2 point,
                          const struct L2dQueryFilter *filter,
                          L2dEntity *out,
                          size_t capacity,
                          size_t *count);

// Lists the bodies that `shape` overlaps when it is at `pose`.
L2dStatus l2d_query_overlap(struct L2dWorld *world,
                            const struct L2dShape *shape,
                            struct L2dPose pose,
                            const struct L2dQueryFilter *filter,
                            L2dEntity *out,
                            size_t capacity,
                            size_t *count);

// Lists the points that a projectile would fly through in `seconds`, if bodies stood still.
L2dStatus l2d_query_preview(struct L2dWorld *world,
                            struct L2dVec2 position,
                            const struct L2dProjectile *projectile,
                            float seconds,
                            struct L2dVec2 *out,
                            size_t capacity,
                            size_t *count);

// As `l2d_query_preview`, with the acceleration and friction of `ordnance` unless that is null.
L2dStatus l2d_query_preview_with(struct L2dWorld *world,
                                 struct L2dVec2 position,
                                 const struct L2dProjectile *projectile,
                                 const struct L2dOrdnance *ordnance,
                                 float seconds,
                                 struct L2dVec2 *out,
                                 size_t capacity,
                                 size_t *count);

// Lists each shape of a body that is within `max_distance` of `shape` at `pose`, nearest first. With 0, those
// are its contacts.
L2dStatus l2d_query_near(struct L2dWorld *world,
                         const struct L2dShape *shape,
                         struct L2dPose pose,
                         float max_distance,
                         const struct L2dQueryFilter *filter,
                         struct L2dQueryHit *out,
                         size_t capacity,
                         size_t *count);

// Moves `shape` from `*pose` by `travel`, sliding along what it meets, and writes where it got to. It climbs and keeps
// its feet by the `max_slope`, `step_height` and `up` of `rules`. `ground` gets what it then stands on.
L2dStatus l2d_query_move_and_slide(struct L2dWorld *world,
                                   const struct L2dShape *shape,
                                   struct L2dPose *pose,
                                   struct L2dVec2 travel,
                                   const struct L2dCharacter *rules,
                                   const struct L2dQueryFilter *filter,
                                   struct L2dQueryHit *ground);

// Finds the point of `a` that is nearest to `b`, or deepest in it. That of `b` is `distance` along `normal`
// from there. The hit has no entity.
L2dStatus l2d_query_separation(struct L2dWorld *world,
                               const struct L2dShape *a,
                               struct L2dPose pose_a,
                               const struct L2dShape *b,
                               struct L2dPose pose_b,
                               struct L2dQueryHit *out);

// Lists the shape, tag and local point of each hit of the last ray, cast, nearest or near query, in their order.
L2dStatus l2d_query_shapes(struct L2dWorld *world,
                           struct L2dShapePoint *out,
                           size_t capacity,
                           size_t *count);

// Fills in the defaults: a tight rope that never breaks. `size` is `sizeof *rope`.
L2dStatus l2d_rope_init(struct L2dRope *rope, size_t size);

// Adds a rope, threaded through up to 4096 world points `via`. `out` may be null.
L2dStatus l2d_rope_add(struct L2dWorld *world,
                       const struct L2dRope *rope,
                       const struct L2dVec2 *via,
                       size_t via_count,
                       L2dEntity *out);

// Reads a rope into `out`, which must have been initialised.
L2dStatus l2d_rope_get(struct L2dWorld *world, L2dEntity entity, struct L2dRope *out);

// Changes a rope. Moving an end to another entity lays it afresh.
L2dStatus l2d_rope_set(struct L2dWorld *world, L2dEntity entity, const struct L2dRope *rope);

// Breaks a rope at the next step, with an event.
L2dStatus l2d_rope_cut(struct L2dWorld *world, L2dEntity entity);

// Lists the points of a rope's path, which has none until a step has laid it. With `sag`, slack
// hangs in curves, which are only for drawing.
L2dStatus l2d_rope_path(struct L2dWorld *world,
                        L2dEntity entity,
                        bool sag,
                        struct L2dVec2 *out,
                        size_t capacity,
                        size_t *count);

// Lists the mean tension of each straight span over the last step, in newtons, from `from` to `to`.
L2dStatus l2d_rope_tensions(struct L2dWorld *world,
                            L2dEntity entity,
                            float *out,
                            size_t capacity,
                            size_t *count);

// Fills in the defaults. `size` is `sizeof *settings`.
L2dStatus l2d_settings_init(struct L2dSettings *settings, size_t size);

// Reads the settings into `out`, which must have been initialised.
L2dStatus l2d_settings_get(struct L2dWorld *world, struct L2dSettings *out);

// Changes the settings from the next step on.
L2dStatus l2d_settings_set(struct L2dWorld *world, const struct L2dSettings *settings);

// Fills in the defaults: a circle. `size` is `sizeof *shape`.
L2dStatus l2d_shape_init(struct L2dShape *shape, size_t size);

// Copies the world. Free the copy with `l2d_snapshot_free`.
L2dStatus l2d_snapshot_new(struct L2dWorld *world, struct L2dSnapshot **out);

// Frees `*snapshot` and sets it to null. Null is ignored.
void l2d_snapshot_free(struct L2dSnapshot **snapshot);

// Puts the world back as it was. Entities, events and hashes then go on exactly as they did.
L2dStatus l2d_restore(struct L2dWorld *world, const struct L2dSnapshot *snapshot);

// Lists the bytes of a versioned snapshot file.
L2dStatus l2d_save(struct L2dWorld *world, uint8_t *out, size_t capacity, size_t *count);

// Restores what `l2d_save` wrote. Damage is caught, but not forgery: load only what you trust.
L2dStatus l2d_load(struct L2dWorld *world, const uint8_t *bytes, size_t count);

// Runs `system` at `stage` of every step, after those added earlier, on the thread that calls the step.
// `name` is UTF-8 of up to 31 bytes, for the profile.
L2dStatus l2d_system_add(struct L2dWorld *world,
                         L2dStage stage,
                         const char *name,
                         L2dSystem system,
                         void *user);

// Lists how long each system took in the last step, in the order that they first ran.
L2dStatus l2d_profile(struct L2dWorld *world,
                      struct L2dSystemTime *out,
                      size_t capacity,
                      size_t *count);

// The seconds that the whole of the last step took, and those that only one thread could work on. Either
// pointer may be null.
L2dStatus l2d_profile_totals(struct L2dWorld *world,
                             double *total,
                             double *serial);

// As the next step starts, takes the area of `shape` from the destructible shapes of `body`, or of every body
// for `L2D_NO_ENTITY`. The shape's `offset` and `angle` are in the world.
L2dStatus l2d_carve(struct L2dWorld *world,
                    L2dEntity body,
                    const struct L2dShape *shape);

// As `l2d_carve`, but adds the area to the body's first destructible shape that is there, or else to its first.
L2dStatus l2d_fill(struct L2dWorld *world,
                   L2dEntity body,
                   const struct L2dShape *shape);

// Says whether what is cut loose from a static or kinematic body falls. At first it does not.
L2dStatus l2d_body_set_debris(struct L2dWorld *world, L2dEntity entity, bool debris);

// Reads the area of a body's solid shapes.
L2dStatus l2d_body_area(struct L2dWorld *world, L2dEntity entity, float *out);

// Calls `chunk` for each chunk of a body's shape that differs from what `*mesh` last saw, and brings that up to
// date. A shape that is not a region, and has not been cut, has none. `chunk` may not use the world.
L2dStatus l2d_mesh_update(struct L2dWorld *world,
                          L2dEntity entity,
                          size_t shape_index,
                          struct L2dMesh **mesh,
                          void (*chunk)(void *user, const struct L2dChunk *chunk),
                          void *user);

// Frees `*mesh`, and sets it to null. Either may be null already.
void l2d_mesh_free(struct L2dMesh **mesh);

// The library's version, such as "0.1.0".
const char *l2d_version(void);

// Makes an empty world with the default settings, which runs on the calling thread alone.
L2dStatus l2d_world_new(struct L2dWorld **out);

// Frees `*world` and sets it to null, so that a later use is refused. Its threads have ended when
// this returns. Null is ignored, and so is the handle that a system is given.
void l2d_world_free(struct L2dWorld **world);

// Why the last call that failed on this world did so, in UTF-8. It is never null, and lasts until
// the next failure or until the world is freed.
const char *l2d_error_message(const struct L2dWorld *world);

// Gives the world its own pool of up to 256 threads. With 0 or 1 it runs on the calling thread.
L2dStatus l2d_set_threads(struct L2dWorld *world, uint32_t count);

// Takes one step.
L2dStatus l2d_step(struct L2dWorld *world);

// Takes in the bodies and joints that were added or changed, without advancing time. A step does
// this itself: call it after loading a large level, so that the first frame does not pay for it.
L2dStatus l2d_prepare(struct L2dWorld *world);

// Takes as many steps as fit in a frame of `seconds`, up to `max_steps` (at least 1), and gathers
// their events. Part of a step is carried over; time beyond the cap is dropped.
// `steps` may be null.
L2dStatus l2d_advance(struct L2dWorld *world, double seconds, uint32_t max_steps, uint32_t *steps);

// How many steps have been taken.
L2dStatus l2d_step_count(struct L2dWorld *world, uint64_t *out);

// A hash of the simulated state. Runs that agree bit for bit have the same hash.
L2dStatus l2d_hash(struct L2dWorld *world, uint64_t *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* LIMPET2D_H */
