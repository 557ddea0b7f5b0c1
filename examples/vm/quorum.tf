resource "google_compute_instance" "db" {
  provider = steady
  count    = 3

  name         = "db-${count.index}"
  machine_type = "e2-medium"
  labels       = { service = "db" }

  allow_stopping_for_update = true

  rollout {
    label                 = "service"
    ready_backend_service = "db"
    settle                = "500ms" # Short for the tour. The defaults are 30s
    ready_timeout         = "5s"    # and 10m.
  }

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}
