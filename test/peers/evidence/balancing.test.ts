// hashicorp/google, which we did not write, builds a load balancer's backend on the emulator.
import { expect } from "vitest";
import { INCUMBENT, PROJECT, test } from "../../support/index.ts";

test("the incumbent creates, settles and destroys backend services with a healthy VM", async ({ open }) => {
  const workspace = await open({ engine: "terraform", providers: INCUMBENT });
  const { emulator } = workspace;
  const vm = emulator.add(`projects/${PROJECT}/zones/us-central1-a/instances/vm`);
  await workspace.converge(`
    resource "google_compute_instance_group" "web" {
      name      = "web"
      zone      = "us-central1-a"
      instances = ["${vm.selfLink}"]
      named_port {
        name = "http"
        port = 8080
      }
    }
    resource "google_compute_health_check" "web" {
      name = "web"
      http_health_check { port = 8080 }
    }
    resource "google_compute_backend_service" "web" {
      name          = "web"
      health_checks = [google_compute_health_check.web.id]
      backend { group = google_compute_instance_group.web.self_link }
    }
    resource "google_compute_region_health_check" "web" {
      name   = "web"
      region = "us-central1"
      tcp_health_check { port = 80 }
    }
    resource "google_compute_region_backend_service" "web" {
      name          = "web"
      region        = "us-central1"
      health_checks = [google_compute_region_health_check.web.id]
      backend {
        group          = google_compute_instance_group.web.self_link
        balancing_mode = "CONNECTION"
      }
    }`);
  await workspace.expectEmptyPlan();

  const group = `projects/${PROJECT}/zones/us-central1-a/instanceGroups/web`;
  for (const [scope, port] of Object.entries({ global: 8080, "regions/us-central1": 80 })) {
    const reply = await fetch(`${emulator.url}/compute/v1/projects/${PROJECT}/${scope}/backendServices/web/getHealth`, {
      method: "POST",
      headers: { authorization: "Bearer x" },
      body: JSON.stringify({ group }),
    });
    expect((await reply.json()).healthStatus).toMatchObject([{ instance: vm.selfLink, port, healthState: "HEALTHY" }]);
  }
  expect((await workspace.destroy()).errors).toEqual([]);
  expect(emulator.get(group)).toBeUndefined();
});
