terraform {
  required_providers {
    google = { source = "hashicorp/google", version = ">= 6.0" }
  }
}

locals {
  labels = { environment = var.name }
}

resource "google_compute_network" "main" {
  name                    = var.name
  auto_create_subnetworks = false
}

resource "google_compute_subnetwork" "services" {
  name                     = "${var.name}-services"
  region                   = var.region
  network                  = google_compute_network.main.id
  ip_cidr_range            = cidrsubnet(var.address_range, 8, 1)
  private_ip_google_access = true
}

resource "google_storage_bucket" "uploads" {
  # Bucket names are global, and a project's ID is too.
  name                        = "${var.project}-${var.name}-uploads"
  location                    = upper(var.region)
  labels                      = local.labels
  uniform_bucket_level_access = true
  force_destroy               = !var.protected

  versioning {
    enabled = var.protected
  }
}

module "service" {
  source   = "../cloud-run-service"
  for_each = var.services

  name       = "${var.name}-${each.key}"
  region     = var.region
  image      = each.value.image
  scaling    = each.value.scaling
  subnetwork = google_compute_subnetwork.services.name
  env        = { UPLOADS_BUCKET = google_storage_bucket.uploads.name }
  labels     = local.labels
  protected  = var.protected
}

output "urls" {
  value = { for name, service in module.service : name => service.url }
}
