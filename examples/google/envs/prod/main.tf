terraform {
  required_providers {
    google = { source = "hashicorp/google", version = "~> 7.0" }
  }
}

variable "project" {
  description = "The ID of the Google Cloud project."
  type        = string
}

variable "image" {
  type    = string
  default = "us-docker.pkg.dev/cloudrun/container/hello"
}

locals {
  region = "europe-west4"
}

provider "google" {
  project = var.project
  region  = local.region
}

module "environment" {
  source = "../../modules/environment"

  name          = "prod"
  project       = var.project
  region        = local.region
  address_range = "10.20.0.0/16"
  protected     = true

  services = {
    web    = { image = var.image, scaling = { min = 1, max = 20 } }
    worker = { image = var.image }
  }
}

output "urls" {
  value = module.environment.urls
}
