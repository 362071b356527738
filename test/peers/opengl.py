"""Tests of the OpenGL camera run only where it can start."""

import pytest

from maskgcrl.core.errors import UserError
from maskgcrl.sim.opengl import gl_context


def skip_without_opengl():
    try:
        gl_context()
    except UserError as error:
        pytest.skip(str(error))
