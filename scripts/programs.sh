# The programs that the interop tests and the benchmark use. scripts/offline installs each once and puts it on PATH.
#
#   from_conda NAME PACKAGE...    from conda-forge, into a folder of its own
#   from_npm NAME PACKAGE...      from the npm registry, into a folder of its own
#   from_debian PROGRAM PACKAGE   with apt-get, unless PROGRAM is on PATH already

from_debian ip iproute2
from_conda clients terragrunt=1.0.6 pre-commit
from_conda peers opentofu=1.11.5 terraform=1.15.5 \
  terraform-provider-{local=2.9.0,null=3.3.0,random=3.9.0,time=0.14.0,tls=4.3.0} \
  terraform-provider-{archive=2.8.0,external=2.4.0,http=3.6.0,postgresql=1.26.0} \
  terraform-provider-{google=7.33.0,aws=6.46.0,helm=3.1.2}
from_conda moto python=3.12 moto=5.1.22
from_conda postgresql postgresql=18 openssl
from_npm azurite azurite@3.35.0
from_conda kubernetes kubernetes-server=1.34 kubernetes-client=1.34 etcd
from_conda ansible ansible-core
from_debian /usr/sbin/sshd openssh-server
from_debian chromium chromium
from_debian tmux tmux
from_debian zsh zsh
from_debian fish fish
