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

python=python3
if ! python3 -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 13))'; then
    python3 -m venv $home/uv
    $home/uv/bin/pip install uv
    export UV_PYTHON_INSTALL_DIR=$home/python  # by default it is in root's home, out of a student's reach
    $home/uv/bin/uv venv --no-project --python "$(cat $source/python-version)" $home/uv/found
    python=$(readlink -f $home/uv/found/bin/python)
fi
"$python" -m venv $home/venv

# The default build of torch brings gigabytes of GPU libraries, and takes more memory to import.
if torch=$(grep -m1 '^torch==' $source/requirements.txt); then
    $home/venv/bin/pip install --no-deps --index-url "${TORCH_INDEX_URL:-https://download.pytorch.org/whl/cpu}" "$torch"
fi
$home/venv/bin/pip install -r $source/requirements.txt

libraries=$($home/venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
cp -R $source/fairmark "$libraries/"
chmod -R a+rX "$libraries/fairmark"
$home/venv/bin/python -m compileall -q "$libraries/fairmark"

# Mark the reference, so that a broken image fails here and not on a student.
bash $source/run_autograder --trial
