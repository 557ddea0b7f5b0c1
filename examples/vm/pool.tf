resource "google_container_node_pool" "workers" {
  provider = steady

  name       = "workers"
  cluster    = "demo"
  location   = "us-central1-a"
  node_count = 3

  node_config {
    machine_type = "e2-medium"
    tags         = ["web"]
  }
}
