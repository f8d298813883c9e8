"""What `os` cannot do with files on Windows. Elsewhere this module is empty."""

import sys

if sys.platform == "win32":
    import ctypes
    import os
    from collections.abc import Iterator
    from contextlib import contextmanager
    from ctypes.wintypes import DWORD, HANDLE, LPCWSTR, LPVOID

    READ_ATTRIBUTES, WRITE, DELETE = 0x80, 0x40000000, 0x10000
    SHARE_ALL, OPEN_EXISTING, FOLDERS_TOO = 7, 3, 0x02000000
    FILE_BASIC_INFO = 0
    SHARING_VIOLATION = 32

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateFileW.argtypes = (LPCWSTR, DWORD, DWORD, LPVOID, DWORD, DWORD, HANDLE)
    _kernel.CreateFileW.restype = HANDLE

    def change_time(path: str) -> int:
        """In steps of 100 ns. Here `st_ctime` is the time of creation, which overwriting keeps."""
        fields = (ctypes.c_int64 * 5)()  # created, read, written, changed, attributes
        with _opened(path, READ_ATTRIBUTES) as handle:
            if not _kernel.GetFileInformationByHandleEx(
                handle, FILE_BASIC_INFO, fields, ctypes.sizeof(fields)
            ):
                raise ctypes.WinError(ctypes.get_last_error())
        return int(fields[3])

    def flush_folder(folder: os.PathLike[str]) -> None:
        with _opened(os.fspath(folder), WRITE) as handle:
            _kernel.FlushFileBuffers(handle)

    def is_held(path: os.PathLike[str]) -> bool:
        """Whether a program has the file open in a way that forbids moving it."""
        try:
            with _opened(os.fspath(path), DELETE):
                return False
        except OSError as error:
            return error.winerror == SHARING_VIOLATION

    @contextmanager
    def _opened(path: str, access: int) -> Iterator[HANDLE]:
        handle = HANDLE(
            _kernel.CreateFileW(path, access, SHARE_ALL, None, OPEN_EXISTING, FOLDERS_TOO, None)
        )
        if handle.value == HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        try:
            yield handle
        finally:
            _kernel.CloseHandle(handle)
