# Needs no account and no download: the random and local providers are part of Terrane.

variable "greeting" {
  description = "What the file says."
  type        = string
  default     = "Hello"
}

resource "random_pet" "name" {}

resource "local_file" "greeting" {
  filename = "${path.module}/greeting.txt"
  content  = "${var.greeting}, ${random_pet.name.id}!\n"
}

output "message" {
  value = trimspace(local_file.greeting.content)
}
