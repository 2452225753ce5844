#!/usr/bin/env bash
# Gradescope runs this once, as root, to build the image. The libraries go where anyone can read them; the
# checks, data and seed stay in /autograder, which only root can.
set -euo pipefail
umask 022
export DEBIAN_FRONTEND=noninteractive PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
source=/autograder/source
home=/opt/fairmark

apt-get update
apt-get install -y --no-install-recommends ca-certificates libseccomp2 python3 python3-venv

# uv finds or downloads the Python that fairmark needs. By default it would put one in root's home, out of a
# student's reach.
python3 -m venv $home/uv
$home/uv/bin/pip install uv
export UV_PYTHON_INSTALL_DIR=$home/python UV_SYSTEM_CERTS=1 UV_NO_CACHE=1
$home/uv/bin/uv venv --no-project --python "$(cat $source/python-version)" $home/venv
$home/uv/bin/uv pip install --python $home/venv --compile-bytecode -r $source/fairmark-requirements.txt

libraries=$($home/venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R $source/fairmark "$libraries/"
chmod -R a+rX "$libraries/fairmark"
$home/venv/bin/python -m compileall -q "$libraries/fairmark"

# Marking the reference makes the assignment's environment, and a broken image fails here and not on a student.
# The default build of torch would bring gigabytes of GPU libraries. `pypi` takes that build all the same.
export UV_TORCH_BACKEND=${UV_TORCH_BACKEND:-cpu}
[ "$UV_TORCH_BACKEND" != pypi ] || unset UV_TORCH_BACKEND
bash $source/run_autograder --trial
