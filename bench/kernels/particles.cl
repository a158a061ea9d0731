typedef struct {
  float x, y, z;
  float vx, vy, vz;
  float age;
} Particle;

// One step of particles that fall and bounce in a box from 0 to 1.
kernel void particles(global Particle* all, float gravity, float dt, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  Particle p = all[i];
  if (p.x < 0.0f) p.vx = fabs(p.vx);
  if (p.x > 1.0f) p.vx = -fabs(p.vx);
  if (p.z < 0.0f) p.vz = fabs(p.vz);
  if (p.z > 1.0f) p.vz = -fabs(p.vz);
  if (p.y < 0.0f) {
    p.y = 0.0f;
    p.vy = fabs(p.vy);
  } else {
    p.vy -= gravity * dt;
  }
  p.x += p.vx * dt;
  p.y += p.vy * dt;
  p.z += p.vz * dt;
  p.age += dt;
  all[i] = p;
}
