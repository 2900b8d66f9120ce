//! What Linux knows of processes and files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use crate::Result;

/// What one step took.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub wall: Duration,
    pub cpu: Duration,
    /// The most bytes that were resident, mapped files included.
    pub peak: u64,
}

/// Runs `command`, and tells whether it succeeded. It is killed after `cap`.
pub fn run(command: &mut Command, cap: Option<Duration>) -> Result<(Cost, bool)> {
    let start = Instant::now();
    let mut child = command.spawn()?;
    if !ends_within(&child, cap)? {
        child.kill()?;
    }
    // SAFETY: `rusage` is plain numbers, and the child is ours and not yet reaped.
    let (mut status, mut usage) = (0, unsafe { std::mem::zeroed::<libc::rusage>() });
    checked(unsafe { libc::wait4(child.id() as i32, &mut status, 0, &mut usage) })?;
    let time = |t: libc::timeval| Duration::new(t.tv_sec as u64, t.tv_usec as u32 * 1_000);
    let (cpu, peak) = (time(usage.ru_utime) + time(usage.ru_stime), usage.ru_maxrss as u64 * 1_024);
    Ok((Cost { wall: start.elapsed(), cpu, peak }, status == 0))
}

fn ends_within(child: &Child, cap: Option<Duration>) -> io::Result<bool> {
    // SAFETY: the descriptor is new, and the one `pollfd` outlives the call.
    unsafe {
        let fd = checked(libc::syscall(libc::SYS_pidfd_open, child.id(), 0) as i32)?;
        let process = File::from_raw_fd(fd);
        let mut end = libc::pollfd { fd: process.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        Ok(checked(libc::poll(&mut end, 1, cap.map_or(-1, |cap| cap.as_millis() as i32)))? > 0)
    }
}

/// Times `work`, which the running process `pid` does.
pub fn watch<T>(pid: u32, work: impl FnOnce() -> Result<T>) -> Result<(Cost, T)> {
    let (before, start) = (cpu_time(pid)?, Instant::now());
    let done = work()?;
    let (wall, cpu) = (start.elapsed(), cpu_time(pid)? - before);
    let status = fs::read_to_string(format!("/proc/{pid}/status"))?;
    let peak = status.split_whitespace().skip_while(|word| *word != "VmHWM:").nth(1);
    Ok((Cost { wall, cpu, peak: peak.unwrap_or("0").parse::<u64>()? * 1_024 }, done))
}

fn cpu_time(pid: u32) -> io::Result<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    // SAFETY: each call only fills in the value that it is given.
    unsafe { libc::clock_getcpuclockid(pid as i32, &mut clock) };
    checked(unsafe { libc::clock_gettime(clock, &mut time) })?;
    Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

/// Gives `command` a terminal at which `keys` have been typed.
pub fn type_at(command: &mut Command, keys: &str) -> io::Result<()> {
    let (mut ours, mut theirs) = (0, 0);
    // SAFETY: the call fills in two new descriptors, which nothing else owns.
    checked(unsafe { libc::openpty(&mut ours, &mut theirs, null_mut(), null(), null()) })?;
    let [mut ours, theirs] = [ours, theirs].map(|fd| unsafe { File::from_raw_fd(fd) });
    ours.write_all(keys.as_bytes())?;
    std::thread::spawn(move || io::copy(&mut ours, &mut io::sink()));
    command.stdin(theirs.try_clone()?).stdout(theirs);
    Ok(())
}

/// Drops the files under `path` from the page cache.
pub fn evict(path: &Path) -> io::Result<()> {
    for path in files(path)? {
        let file = File::open(path)?;
        file.sync_all()?;
        // SAFETY: advice on an open file.
        unsafe { libc::posix_fadvise(file.as_raw_fd(), 0, 0, libc::POSIX_FADV_DONTNEED) };
    }
    Ok(())
}

/// The bytes in the files under `path`.
pub fn size(path: &Path) -> io::Result<u64> {
    files(path)?.iter().map(|file| Ok(file.metadata()?.len())).sum()
}

fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let inner = fs::read_dir(path)?.map(|entry| files(&entry?.path()));
    Ok(inner.collect::<io::Result<Vec<_>>>()?.concat())
}

fn checked(code: i32) -> io::Result<i32> {
    if code < 0 { Err(io::Error::last_os_error()) } else { Ok(code) }
}
