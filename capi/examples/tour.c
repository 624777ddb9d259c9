// A tour of the C interface, which checks each result. It is valid C99 and C++11.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "limpet2d.h"

#define CHECK(condition) check((condition), #condition, __LINE__)
#define NEAR(value, expected, tolerance) CHECK(fabs((value) - (expected)) <= (tolerance))
// Needs a variable named `world`.
#define TRY(call) ((call) == L2D_OK ? (void)0 : check(false, l2d_error_message(world), __LINE__))

static void check(bool holds, const char *what, int line) {
    if (!holds) {
        fprintf(stderr, "line %d failed: %s\n", line, what);
        exit(1);
    }
}

static L2dVec2 vec(float x, float y) {
    L2dVec2 vector = {x, y};
    return vector;
}

static L2dEntity add_box(L2dWorld *world, L2dBodyKind kind, L2dVec2 position, L2dVec2 extent) {
    L2dBody body;
    TRY(l2d_body_init(&body, sizeof body));
    body.kind = kind;
    L2dShape shape;
    TRY(l2d_shape_init(&shape, sizeof shape));
    shape.kind = L2D_SHAPE_RECT;
    shape.extent = extent;
    L2dPose pose = {position, 0};
    L2dEntity entity;
    TRY(l2d_body_add(world, pose, &body, &shape, 1, &entity));
    return entity;
}

// A world whose floor is at y = 0.
static L2dWorld *new_world(void) {
    L2dWorld *world = NULL;
    TRY(l2d_world_new(&world));
    add_box(world, L2D_BODY_STATIC, vec(0, -0.5f), vec(40, 1));
    return world;
}

static void run(L2dWorld *world, int steps) {
    while (steps-- > 0) TRY(l2d_step(world));
}

static L2dEvent run_until(L2dWorld *world, L2dEventKind kind) {
    L2dEvent events[64];
    for (int step = 0;; step++) {
        CHECK(step < 600);
        size_t count;
        TRY(l2d_step(world));
        TRY(l2d_events(world, sizeof events[0], events, 64, &count));
        for (size_t i = 0; i < count; i++) {
            if (events[i].kind == kind) return events[i];
        }
    }
}

static void a_stack_settles_and_is_found(void) {
    L2dWorld *world = new_world();
    L2dEntity boxes[3];
    for (int i = 0; i < 3; i++) {
        boxes[i] = add_box(world, L2D_BODY_DYNAMIC, vec(0, 0.6f + 1.1f * (float)i), vec(1, 1));
    }
    run(world, 120);
    L2dPose poses[3];
    TRY(l2d_poses(world, boxes, 3, false, poses));
    for (int i = 0; i < 3; i++) NEAR(poses[i].position.y, 0.5 + i, 0.02);

    L2dQueryHit hit;
    TRY(l2d_query_ray(world, vec(0, 10), vec(0, -10), NULL, &hit));
    CHECK(hit.entity == boxes[2]);
    NEAR(hit.distance, 7, 0.02);
    printf("a ray met the top of the stack at y = %.2f\n", hit.point.y);

    TRY(l2d_remove(world, boxes[2]));
    TRY(l2d_query_ray(world, vec(0, 10), vec(0, -10), NULL, &hit));
    CHECK(hit.entity == boxes[1]);
    CHECK(l2d_pose_get(world, boxes[2], poses) == L2D_STALE);
    printf("a stale handle is refused: %s\n", l2d_error_message(world));
    l2d_world_free(&world);
    CHECK(l2d_step(world) == L2D_NULL);
}

static void a_bullet_hits_a_thin_wall(void) {
    L2dWorld *world = new_world();
    L2dEntity wall = add_box(world, L2D_BODY_STATIC, vec(10, 2), vec(0.02f, 4)), shot;
    L2dProjectile bullet;
    TRY(l2d_projectile_init(&bullet, sizeof bullet));
    bullet.velocity = vec(900, 0);
    TRY(l2d_projectile_add(world, vec(0, 2), &bullet, &shot));
    L2dEvent hit = run_until(world, L2D_EVENT_HIT);
    CHECK(hit.entity == shot && hit.other == wall && !l2d_exists(world, shot));
    NEAR(hit.point.x, 9.99, 0.001);
    NEAR(hit.time, (9.99 - bullet.radius) / 900, 1e-5);
    NEAR(hit.impulse.x, bullet.mass * 900, 0.01);
    printf("a bullet gave the wall %.1f N s after %.4f s\n", hit.impulse.x, hit.time);
    l2d_world_free(&world);
}

static void a_mine_blows_up_a_falling_box(void) {
    L2dWorld *world = new_world();
    L2dMine mine;
    L2dProjectile casing;
    L2dEntity thrown;
    TRY(l2d_mine_init(&mine, sizeof mine));
    TRY(l2d_projectile_init_casing(&casing, sizeof casing));
    TRY(l2d_mine_add(world, vec(0, 1), &mine, &casing, &thrown));
    NEAR(run_until(world, L2D_EVENT_MINE_ARMED).point.y, casing.radius, 0.005);
    L2dEntity box = add_box(world, L2D_BODY_DYNAMIC, vec(0, 3), vec(1, 1));
    L2dEvent event = run_until(world, L2D_EVENT_MINE_TRIGGERED);
    CHECK(event.entity == thrown && event.other == box && !l2d_exists(world, thrown));
    printf("a box set off the mine at y = %.2f\n", event.point.y);
    l2d_world_free(&world);
}

static void a_rope_and_a_joint_carry_weights(void) {
    L2dWorld *world = new_world();
    L2dEntity roped, pinned;
    L2dRope rope;
    TRY(l2d_rope_init(&rope, sizeof rope));
    rope.from.point = vec(0, 8);
    rope.to.entity = add_box(world, L2D_BODY_DYNAMIC, vec(0, 4), vec(2, 1));
    TRY(l2d_rope_add(world, &rope, NULL, 0, &roped));
    L2dJoint joint;
    TRY(l2d_joint_init(&joint, sizeof joint));
    joint.kind = L2D_JOINT_REVOLUTE;
    joint.a.point = vec(5, 4);
    joint.b.entity = add_box(world, L2D_BODY_DYNAMIC, vec(5, 4), vec(3, 1));
    TRY(l2d_joint_add(world, &joint, &pinned));
    run(world, 20);
    TRY(l2d_rope_get(world, roped, &rope));
    TRY(l2d_joint_get(world, pinned, &joint));
    NEAR(rope.length, 4, 0.001);
    NEAR(rope.tension, 2 * 9.81, 0.2);
    NEAR(joint.force, 3 * 9.81, 0.3);
    printf("a rope carries %.1f N and a joint %.1f N\n", rope.tension, joint.force);
    TRY(l2d_rope_cut(world, roped));
    CHECK(run_until(world, L2D_EVENT_BROKE).cause == L2D_CAUSE_CUT);
    l2d_world_free(&world);
}

static uint64_t hash_after(L2dWorld *world, int steps) {
    uint64_t hash;
    run(world, steps);
    TRY(l2d_hash(world, &hash));
    return hash;
}

static void a_rollback_repeats_the_run(void) {
    L2dWorld *world = new_world();
    add_box(world, L2D_BODY_DYNAMIC, vec(0, 0.5f), vec(1, 1));
    TRY(l2d_blast(world, vec(-1, 0.2f), 3, 6, false));
    uint64_t before = hash_after(world, 5);
    L2dSnapshot *snapshot;
    TRY(l2d_snapshot_new(world, &snapshot));
    size_t size;
    TRY(l2d_save(world, NULL, 0, &size));
    uint8_t *bytes = (uint8_t *)malloc(size);
    TRY(l2d_save(world, bytes, size, &size));

    uint64_t after = hash_after(world, 60);
    CHECK(after != before);
    TRY(l2d_restore(world, snapshot));
    CHECK(hash_after(world, 60) == after);
    CHECK(l2d_load(world, bytes, size - 1) == L2D_BAD_SNAPSHOT);
    CHECK(strstr(l2d_error_message(world), "truncated") != NULL);
    TRY(l2d_load(world, bytes, size));
    CHECK(hash_after(world, 60) == after);
    printf("a snapshot, and a file of %zu bytes, each repeated the run\n", size);
    free(bytes);
    l2d_snapshot_free(&snapshot);
    l2d_world_free(&world);
}

// A system that cancels the weight of the 1 kg body that `user` points to.
static void hover(L2dWorld *world, void *user) {
    TRY(l2d_body_apply_force(world, *(L2dEntity *)user, vec(0, 9.81f), NULL));
}

static void count_corners(void *user, const L2dDrawnShape *shape) {
    *(size_t *)user += shape->point_count;
}

static void a_system_holds_a_box_that_is_drawn(void) {
    L2dWorld *world = new_world();
    L2dEntity box = add_box(world, L2D_BODY_DYNAMIC, vec(0, 5), vec(1, 1));
    TRY(l2d_system_add(world, L2D_STAGE_START, "hover", hover, &box));
    run(world, 60);
    L2dPose pose;
    TRY(l2d_pose_get(world, box, &pose));
    NEAR(pose.position.y, 5, 0.001);

    size_t corners = 0;
    L2dDraw draw;
    TRY(l2d_draw_init(&draw, sizeof draw));
    draw.user = &corners;
    draw.shape = count_corners;
    TRY(l2d_draw(world, &draw));
    CHECK(corners == 8);
    printf("a system held a box at y = %.3f\n", pose.position.y);
    l2d_world_free(&world);
}

int main(void) {
    printf("Limpet2D %s\n", l2d_version());
    a_stack_settles_and_is_found();
    a_bullet_hits_a_thin_wall();
    a_mine_blows_up_a_falling_box();
    a_rope_and_a_joint_carry_weights();
    a_rollback_repeats_the_run();
    a_system_holds_a_box_that_is_drawn();
    return 0;
}
