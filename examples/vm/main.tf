terraform {
  required_providers {
    steady = { source = "steady.local/gcp/steady" }
  }
}

provider "steady" {
  project = "demo-project"
  zone    = "us-central1-a"
}

resource "google_compute_instance" "web" {
  provider = steady

  name         = "web"
  machine_type = "e2-small"

  allow_stopping_for_update = true

  boot_disk {
    initialize_params {
      image = "debian-cloud/debian-12"
    }
  }

  network_interface {
    network = "default"
  }
}
